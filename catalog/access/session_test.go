package access_test

import (
	"fmt"
	"strings"
	"testing"

	"example.com/blindspot/catalog"
	"example.com/blindspot/catalog/access"
)

const (
	appAlone = "callers: {app: {role: app, settings: {}}}"
	tables   = `CREATE ROLE app; CREATE ROLE other;
		ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO app;
		CREATE TABLE open (id int);
		CREATE TABLE sealed (id int); ALTER TABLE sealed ENABLE ROW LEVEL SECURITY;
		CREATE TABLE own (id int, who text); ALTER TABLE own ENABLE ROW LEVEL SECURITY;
		CREATE POLICY p ON own USING (who = current_user);`
)

func TestViewIsEmptyOnlyWhenNothingUnderItReachesTheCaller(t *testing.T) {
	for query, want := range map[string]access.Verdict{
		"SELECT id FROM open JOIN sealed USING (id)":                                  access.Empty,
		"SELECT id FROM open LEFT JOIN sealed USING (id)":                             access.Filtered,
		"SELECT id FROM sealed LEFT JOIN open USING (id)":                             access.Empty,
		"SELECT id FROM open FULL JOIN sealed USING (id)":                             access.Filtered,
		"SELECT id FROM open UNION SELECT id FROM sealed":                             access.Filtered,
		"SELECT id FROM sealed UNION SELECT id FROM sealed":                           access.Empty,
		"SELECT id FROM open INTERSECT SELECT id FROM sealed":                         access.Empty,
		"SELECT id FROM open EXCEPT SELECT id FROM sealed":                            access.Filtered,
		"SELECT count(*) FROM sealed":                                                 access.Empty,
		"SELECT count(*) FROM open, sealed":                                           access.Empty,
		"SELECT id, n FROM open, (SELECT count(*) n FROM sealed) c":                   access.Filtered,
		"SELECT (SELECT count(*) FROM sealed)":                                        access.Empty,
		"SELECT id, (SELECT count(*) FROM sealed) FROM open":                          access.Filtered,
		"SELECT id FROM open WHERE id IN (TABLE sealed)":                              access.Empty,
		"SELECT id FROM open WHERE NOT EXISTS (TABLE sealed)":                         access.Filtered,
		"SELECT g FROM generate_series(1, 9) g WHERE g IN (SELECT id FROM own)":       access.Filtered,
		"SELECT id FROM own WHERE who = current_user":                                 access.Full,
		"WITH RECURSIVE r AS (TABLE sealed UNION SELECT o.id FROM open o, r) TABLE r": access.Empty,
	} {
		f := load(t, tables+"CREATE VIEW v WITH (security_invoker) AS "+query, appAlone)
		if got := f.Relation(f.relation("v")); got.Verdict != want {
			t.Errorf("%s: got %s (%s), want %s", query, got.Verdict, firstReason(got), want)
		}
	}
}

func TestUnknownSettingIsNamedWithWhatHappensIfUnset(t *testing.T) {
	for call, want := range map[string]string{
		"current_setting('app.who', true)":                 "silently empty",
		"current_setting('app.who')":                       "raises an error",
		"coalesce(current_setting('app.who', true), 'me')": "still filtered",
	} {
		f := load(t, tables+"ALTER POLICY p ON own USING (who = "+call+")", "callers: {app: {role: app}}")
		got := f.ask("TABLE own")
		if got.Verdict != access.Filtered || got.Reasons[0].Setting != "app.who" || !strings.Contains(firstReason(got), want) {
			t.Errorf("%s: got %s (%s), want filtered (%s)", call, got.Verdict, firstReason(got), want)
		}
	}
}

func TestAnonymousCallerIsNoRoleButMayBeAnyName(t *testing.T) {
	f := load(t, tables+"CREATE POLICY named ON sealed USING (current_user = 'app')", "callers: {app: {roles: [app]}}")
	if got := f.ask("TABLE sealed").Verdict; got != access.Empty {
		t.Errorf("policy for the role's own name: got %s, want empty", got)
	}
	if got := f.ask("SELECT id FROM own WHERE who = 'someone'").Verdict; got != access.Filtered {
		t.Errorf("rows of some login: got %s, want filtered", got)
	}
}

func TestRecursionUnderAnotherReader(t *testing.T) {
	f := load(t, tables+`GRANT SELECT ON open, sealed TO other;
		CREATE VIEW v AS TABLE sealed; ALTER VIEW v OWNER TO other;
		CREATE POLICY a ON sealed TO app USING (id IN (TABLE v));
		CREATE POLICY b ON sealed TO other USING (id IN (TABLE open));`, appAlone)
	for _, step := range []struct {
		question string
		want     access.Verdict
	}{{"TABLE v", access.Filtered}, {"TABLE sealed", access.Error}, {"TABLE v", access.Filtered}} {
		if got := f.ask(step.question); got.Verdict != step.want {
			t.Errorf("%s: got %s (%s), want %s", step.question, got.Verdict, firstReason(got), step.want)
		}
	}
}

func TestLabelOfTablesCannotTellWhenColumnsAreHidden(t *testing.T) {
	f := load(t, tables+"REVOKE SELECT ON own FROM app; GRANT SELECT (id) ON own TO app", appAlone)
	for name, want := range map[string]access.Verdict{"open": access.Full, "own": access.Unknown, "sealed": access.Empty} {
		if got := f.Tables([]*catalog.Relation{f.relation(name)}).Verdict; got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestLeak(t *testing.T) {
	const parted = "CREATE TABLE parted (id int) PARTITION BY LIST (id); CREATE TABLE v PARTITION OF parted DEFAULT;"
	for definition, want := range map[string]string{
		"CREATE VIEW v AS TABLE own":                                  "own",
		"CREATE MATERIALIZED VIEW v AS TABLE sealed":                  "sealed",
		"CREATE VIEW v AS TABLE open":                                 "",
		"CREATE VIEW v WITH (security_invoker) AS TABLE own":          "",
		"CREATE VIEW v AS SELECT * FROM own WHERE who = current_user": "",
		"CREATE VIEW v AS TABLE own; REVOKE SELECT ON v FROM app":     "",
		parted: "",
		parted + "ALTER TABLE parted ENABLE ROW LEVEL SECURITY": "parted",
	} {
		f, got := load(t, tables+definition, appAlone), ""
		if leak := f.Leak(f.relation("v")); leak != nil {
			got = leak.Hidden.Name
		}
		if got != want {
			t.Errorf("%s: leaks %q, want %q", definition, got, want)
		}
	}
}

// Each level reads the one below twice, so a walk that forgot would take 2^80 steps.
func TestDiamonds(t *testing.T) {
	const depth = 80
	for name, diamond := range map[string]struct{ base, level, question string }{
		"views": {
			"CREATE VIEW d0 WITH (security_invoker) AS SELECT id FROM %s;",
			"CREATE VIEW d%d WITH (security_invoker) AS SELECT id FROM d%d a JOIN d%[2]d b USING (id);", "TABLE d%d",
		},
		"policies": {
			"CREATE VIEW d0 WITH (security_invoker) AS SELECT id FROM %s;",
			`CREATE TABLE d%d (id int); ALTER TABLE d%[1]d ENABLE ROW LEVEL SECURITY;
			CREATE POLICY p ON d%[1]d USING (id IN (TABLE d%d) OR -id IN (TABLE d%[2]d));`, "TABLE d%d",
		},
		"functions": {
			"CREATE FUNCTION d0(n int) RETURNS boolean STABLE RETURN n IN (SELECT id FROM %s);",
			"CREATE FUNCTION d%d(n int) RETURNS boolean STABLE RETURN d%d(n) OR d%[2]d(n);", "SELECT d%d(id) FROM open",
		},
	} {
		for bottom, want := range map[string]access.Verdict{"own": access.Filtered, "sealed": access.Empty} {
			schema := tables + fmt.Sprintf(diamond.base, bottom)
			for i := 1; i <= depth; i++ {
				schema += fmt.Sprintf(diamond.level, i, i-1)
			}
			if got := load(t, schema, appAlone).ask(fmt.Sprintf(diamond.question, depth)); got.Verdict != want {
				t.Errorf("%s over %s: got %s, want %s", name, bottom, got.Verdict, want)
			}
		}
	}
}

func TestOnlyThePolicyThatHidesTheAskedRowsIsBlamed(t *testing.T) {
	f := load(t, tables+"CREATE POLICY small ON own AS RESTRICTIVE USING (id < 10)", appAlone)
	for question, want := range map[string]string{"id = 11": "small", "who = 'other'": "p", "id = 11 AND who = 'other'": "small p"} {
		var blamed []string
		for _, reason := range f.ask("SELECT FROM own WHERE " + question).Reasons {
			blamed = append(blamed, reason.Policy.Name)
		}
		if got := strings.Join(blamed, " "); got != want {
			t.Errorf("%s: blamed %q, want %q", question, got, want)
		}
	}
}
