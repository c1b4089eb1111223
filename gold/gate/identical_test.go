package gate

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/blindspot/catalog/snapshot"
	"example.com/blindspot/catalog/source"
)

// Whatever is within reach is judged twice, so a spelling that differs costs time.
func TestFilesAreOutOfTheReachOfTheirOwnSnapshot(t *testing.T) {
	folders, err := filepath.Glob("../../testdata/conformance/*")
	if err != nil || len(folders) == 0 {
		t.Fatal("no cases", err)
	}
	for _, dir := range folders {
		head, err := source.Load(t.Context(), source.Options{Dir: dir, Catalogs: []string{"schema.sql"}, Roles: "roles.yaml"})
		if err != nil {
			t.Fatal(err)
		}
		var text strings.Builder
		if err := snapshot.Write(&text, snapshot.Snapshot{Catalog: head.Catalog, Model: head.Model}); err != nil {
			t.Fatal(err)
		}
		path := filepath.Join(t.TempDir(), "base.json")
		if err := os.WriteFile(path, []byte(text.String()), 0o600); err != nil {
			t.Fatal(err)
		}
		base, err := source.Load(t.Context(), source.Options{Catalogs: []string{path}})
		if err != nil {
			t.Fatal(err)
		}
		if p := newPairing(base, head); p.anyCallerInReach() || len(p.reach.topics) > 0 {
			t.Errorf("%s: %+v is within reach", dir, p.reach)
		}
	}
}
