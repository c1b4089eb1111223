package gate

import "example.com/blindspot/catalog"

// restore gives a base what its snapshot left out, as far as the head has it, so
// that leaving it out is not taken for a change. It must run before any verdict.
func (p *pairing) restore() {
	p.base.Catalog.Settings.Restore(p.head.Catalog.Settings)
	for _, now := range p.head.Catalog.Roles {
		if was := p.roles[now]; was != nil {
			was.Settings.Restore(now.Settings)
		}
	}
	for _, now := range p.head.Callers {
		if was := p.formerCaller(now); was != nil {
			was.Settings.Restore(now.Settings)
		}
	}
	for _, schema := range p.head.Catalog.Schemas {
		for _, overloads := range schema.Functions {
			for _, now := range overloads {
				restoreFunction(p.formerFunction(now), now)
			}
		}
	}
}

// restoreFunction makes a body alike on both sides if one has only its digest. The
// other may follow it, or see which functions it names.
func restoreFunction(was, now *catalog.Function) {
	if was == nil {
		return
	}
	was.Settings.Restore(now.Settings)
	if was.Body == now.BodyDigest() || now.Body == was.BodyDigest() {
		was.Body = now.Body
	}
}
