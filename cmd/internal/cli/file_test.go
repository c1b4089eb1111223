package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
)

func TestFailedWriteKeepsTheOldFile(t *testing.T) {
	for name, fail := range map[string]func(cancel func()) error{
		"error":                 func(func()) error { return errors.New("no more") },
		"Ctrl-C":                func(cancel func()) error { cancel(); return nil },
		"Ctrl-C amid long work": func(cancel func()) error { cancel(); <-t.Context().Done(); return nil },
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			path := filepath.Join(dir, "report")
			if err := os.WriteFile(path, []byte("old"), 0o600); err != nil {
				t.Fatal(err)
			}
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			err := new(app).write(ctx, path, func(w io.Writer) error {
				_, _ = io.WriteString(w, "half")
				return fail(cancel)
			})
			text, _ := os.ReadFile(path)
			entries, _ := os.ReadDir(dir)
			if err == nil || string(text) != "old" || len(entries) != 1 {
				t.Errorf("error %v, text %q, folder %v", err, text, entries)
			}
		})
	}
}

func TestWriteKeepsLinkAndPermissions(t *testing.T) {
	dir := t.TempDir()
	target, link := filepath.Join(dir, "target"), filepath.Join(dir, "link")
	if err := errors.Join(os.WriteFile(target, nil, 0o600), os.Symlink(target, link)); err != nil {
		t.Fatal(err)
	}
	err := new(app).write(t.Context(), link, func(w io.Writer) error {
		_, err := io.WriteString(w, "new")
		return err
	})
	text, _ := os.ReadFile(target)
	info, _ := os.Stat(target)
	if err != nil || string(text) != "new" || info.Mode().Perm() != 0o600 {
		t.Errorf("error %v, text %q, mode %v", err, text, info.Mode())
	}
}
