callers: {app: {role: app}}
