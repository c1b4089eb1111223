package gate_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"example.com/blindspot/catalog/source"
	"example.com/blindspot/gold/gate"
)

// project is the text of a catalog, a role model and its questions.
type project struct{ sql, roles, questions string }

func (p project) load(t *testing.T) (gate.Side, error) {
	dir := writeFiles(t, map[string]string{"schema.sql": p.sql, "roles.yaml": p.roles, "gold.jsonl": p.questions})
	options := source.Options{Dir: dir, Catalogs: []string{"schema.sql"}, Roles: "roles.yaml"}
	side, _, err := gate.Load(t.Context(), gate.Inputs{Options: options, Gold: "gold.jsonl"})
	return side, err
}

// checkBothWays holds a check against one that judges every verdict of the base, and returns its outcome.
func checkBothWays(t *testing.T, base, head gate.Side) *gate.Outcome {
	t.Helper()
	var outcomes [2]*gate.Outcome
	for i := range outcomes {
		var err error
		if outcomes[i], err = gate.Check(t.Context(), head, gate.Options{Base: &base, FailOn: gate.AllRules}); err != nil {
			t.Fatal(err)
		}
		// No verdict depends on this, but it belongs to no one object, so it brings all within reach.
		base.Project.Catalog.UnsureDefaults = !base.Project.Catalog.UnsureDefaults
	}
	ignored := cmp.Options{cmpopts.IgnoreUnexported(gate.Outcome{}, gate.CallerOutcome{}), cmpopts.IgnoreFields(gate.Outcome{}, "Touched")}
	if difference := cmp.Diff(outcomes[1], outcomes[0], ignored); difference != "" {
		t.Errorf("-judging everything +judging what is within reach:\n%s", difference)
	}
	return outcomes[0]
}

func TestAChangeReachesWhatOnlyNamesIt(t *testing.T) {
	const world = `
		CREATE ROLE app; CREATE ROLE keeper; CREATE ROLE staff; CREATE ROLE auditor; CREATE ROLE "Night Shift";
		CREATE SCHEMA own; CREATE SCHEMA shut; GRANT USAGE ON SCHEMA own TO app;
		CREATE TABLE "Flag List" (n int); CREATE TABLE own."Flag List" (n int); CREATE TABLE pay (n int); CREATE TABLE shut.open (n int);
		CREATE TABLE open (n int); CREATE TABLE t (n int); CREATE VIEW lent AS SELECT * FROM pay; ALTER VIEW lent OWNER TO keeper;
		GRANT SELECT ON "Flag List", own."Flag List", open, t, lent TO app; GRANT SELECT ON pay TO staff;
		CREATE FUNCTION flagged() RETURNS boolean LANGUAGE sql AS 'SELECT EXISTS (SELECT FROM "Flag List")';
		CREATE FUNCTION escaped() RETURNS boolean LANGUAGE sql AS 'SELECT EXISTS (SELECT FROM U&"p\0061y")';
		ALTER TABLE t ENABLE ROW LEVEL SECURITY;`
	const roles = `callers:
  app: {role: app, settings: {search_path: "shut, own, public", app.boss: auditor}}
  login: {roles: [app], settings: {}}`
	for name, c := range map[string]struct{ policy, change string }{
		"a body under the caller's own path": {"flagged()", `REVOKE SELECT ON own."Flag List" FROM app`},
		"an escaped name in a body":          {"escaped()", "GRANT SELECT ON pay TO app"},
		"a privilege asked for by value":     {"has_table_privilege('p' || 'ay', 'SELECT')", "GRANT SELECT ON pay TO app"},
		"another role's membership":          {"pg_has_role(current_setting('app.boss'), 'Night Shift', 'MEMBER')", `GRANT "Night Shift" TO auditor`},
		"a new role with a login's name":     {"current_user = 'visitor'", "CREATE ROLE visitor"},
		"the membership of a view's owner":   {"true", "GRANT staff TO keeper"},
		"a table that shadows another":       {"true", "CREATE TABLE own.open (n int)"},
		"a schema that joins the path":       {"true", "GRANT USAGE ON SCHEMA shut TO app"},
		"a setting of the database":          {"current_setting('app.on', true) = 'yes'", "ALTER ROLE ALL SET app.on = 'yes'"},
	} {
		t.Run(name, func(t *testing.T) {
			before := project{world + "CREATE POLICY p ON t USING (" + c.policy + ");", roles, `{"sql": "select * from OPEN"}`}
			after := before
			after.sql += c.change
			base, baseErr := before.load(t)
			head, headErr := after.load(t)
			if baseErr != nil || headErr != nil {
				t.Fatal(baseErr, headErr)
			}
			if !checkBothWays(t, base, head).Failed() {
				t.Error("the change has no finding")
			}
		})
	}
}

func TestLeavingOutAStatementLosesNoFinding(t *testing.T) {
	cases, err := filepath.Glob("../../testdata/conformance/*/schema.sql")
	if err != nil {
		t.Fatal(err)
	}
	statements, failed := regexp.MustCompile(`(?im)^(GRANT|REVOKE|ALTER|CREATE POLICY) [^;]*;`), 0
	for _, file := range cases {
		read := func(name string) string {
			text, err := os.ReadFile(filepath.Join(filepath.Dir(file), name))
			if err != nil {
				t.Fatal(err)
			}
			return string(text)
		}
		whole := project{read("schema.sql"), read("roles.yaml"), read("gold.jsonl")}
		with, err := whole.load(t)
		if err != nil {
			t.Fatal(err)
		}
		// One statement in four keeps the test short.
		for spans := range slices.Chunk(statements.FindAllStringIndex(whole.sql, -1), 4) {
			span, less := spans[0], whole
			less.sql = whole.sql[:span[0]] + whole.sql[span[1]:]
			without, err := less.load(t)
			if err != nil {
				continue // a later statement needs it
			}
			checkBothWays(t, without, with)
			if checkBothWays(t, with, without).Failed() {
				failed++
			}
			if t.Failed() {
				t.Fatalf("in %s, without %s", file, whole.sql[span[0]:span[1]])
			}
		}
	}
	if failed < 25 {
		t.Errorf("only %d changes had a finding", failed)
	}
}
