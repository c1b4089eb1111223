package rolemodel

import (
	"strconv"
	"strings"

	"example.com/blindspot/catalog/access"
	"example.com/blindspot/internal/yamlfile"
)

// Supabase is the one value of platform.
const Supabase = "supabase"

const (
	oldestPostgres = 10
	defaultMaxRows = 100
)

type (
	node = yamlfile.Node
	keys = yamlfile.Keys
)

// Parse reads a role model from the YAML or JSON text of the file called name.
// Its error holds every mistake, each with its line.
func Parse(name string, text []byte) (*Model, error) {
	root, err := yamlfile.Parse(name, text)
	if err != nil {
		return nil, err
	}
	p := parser{Reader: yamlfile.Reader{File: name}, model: &Model{File: name}}
	p.Fields(root, p.topKeys())
	if err := p.Err(); err != nil {
		return nil, err
	}
	return p.model, nil
}

type parser struct {
	yamlfile.Reader
	model *Model
}

func (p *parser) topKeys() keys {
	m := p.model
	passOver := func(key string) func(*node) {
		return func(*node) { m.PassedOver = append(m.PassedOver, key) }
	}
	return keys{
		"$schema":          func(*node) {},
		"catalog":          func(v *node) { m.Catalog = Texts(p.names(v)) },
		"gold":             p.textInto(&m.Gold),
		"platform":         func(v *node) { m.Platform = p.Choice(v, Supabase) },
		"migrate_as":       p.textInto(&m.MigrateAs),
		"postgres_version": p.postgresVersion,
		"variables":        func(v *node) { m.Variables = p.variables(v) },
		"search_path":      func(v *node) { m.SearchPath = p.searchPath(v) },
		"use_grants":       func(v *node) { m.IgnoreGrants = !p.Bool(v) },
		"roles":            p.eachNamed(p.role),
		"callers":          p.eachNamed(p.caller),
		"restrict":         p.restrict,
		"restrict_column":  p.restrictColumns,
		"enforced_by":      func(v *node) { m.EnforcedByGrant = p.Choice(v, "rls", "grant") == "grant" },
		"hint":             func(v *node) { m.Hints = p.notes(v) },
		"describe":         func(v *node) { m.Descriptions = p.notes(v) },
		"acknowledge":      eachItem(p.acknowledgement),
		"limits":           p.limits,
		"expect":           eachItem(p.expectation),
		"disclosure":       p.disclosure,
		"canaries":         func(v *node) { m.Canaries = Texts(p.names(v)) },
		"guard":            p.guard,
		"terms":            passOver("terms"),
		"ontology":         passOver("ontology"),
		"groups":           passOver("groups"),
	}
}

func (p *parser) name(v *node) Name { return Name{p.Name(v), v.Line} }

// names reads a list of names, or one. The result is never nil.
func (p *parser) names(v *node) []Name {
	names := []Name{}
	for _, item := range yamlfile.Items(v) {
		names = append(names, p.name(item))
	}
	return names
}

func (p *parser) textInto(text *string) func(*node) {
	return func(v *node) { *text = p.Text(v) }
}

func (p *parser) namesInto(names *[]Name) func(*node) {
	return func(v *node) { *names = append(*names, p.names(v)...) }
}

func eachItem(read func(*node)) func(*node) {
	return func(v *node) {
		for _, item := range yamlfile.Items(v) {
			read(item)
		}
	}
}

// eachNamed reads a mapping from names to their details, or a list of names alone.
func (p *parser) eachNamed(read func(name, details *node)) func(*node) {
	return func(v *node) {
		for _, pair := range p.Named(v) {
			read(pair.Key, pair.Value)
		}
	}
}

// postgresVersion takes the major version, also out of one such as 15.4.
func (p *parser) postgresVersion(v *node) {
	major := *v
	major.Value, _, _ = strings.Cut(v.Value, ".")
	p.model.PostgresVersion = p.Int(&major, oldestPostgres)
}

func (p *parser) variables(v *node) map[string]string {
	variables := map[string]string{}
	for _, pair := range p.assignments(v) {
		variables[strings.TrimPrefix(pair.Key.Value, ":")] = p.Text(pair.Value)
	}
	return variables
}

func (p *parser) restrict(v *node) {
	for _, pair := range p.Pairs(v) {
		p.restriction(p.name(pair.Key), Name{}, pair)
	}
}

func (p *parser) restrictColumns(v *node) {
	for _, table := range p.Pairs(v) {
		for _, column := range p.Pairs(table.Value) {
			p.restriction(p.name(table.Key), p.name(column.Key), column)
		}
	}
}

func (p *parser) restriction(relations, column Name, rule yamlfile.Pair) {
	if yamlfile.IsNull(rule.Value) {
		p.Errorf(rule.Key.Line, "list the roles that may read %s, or write [] for none", rule.Key.Value)
	}
	p.model.Restrict = append(p.model.Restrict, Restriction{relations, column, p.roleNames(rule.Value), p.At(rule.Key)})
}

func (p *parser) notes(v *node) []Note {
	var notes []Note
	for _, pair := range p.Pairs(v) {
		notes = append(notes, Note{p.name(pair.Key), p.Text(pair.Value)})
	}
	return notes
}

func (p *parser) acknowledgement(v *node) {
	var a Acknowledgement
	if yamlfile.IsMapping(v) {
		p.Fields(v, keys{"gap": func(v *node) { a.Gap = p.name(v) }, "reason": p.textInto(&a.Reason)})
	} else {
		a.Gap = p.name(v)
	}
	if a.Gap.Line == 0 {
		p.Errorf(v.Line, "say which gap is acknowledged, as in `gap: FILE:LINE`")
	}
	p.model.Acknowledge = append(p.model.Acknowledge, a)
}

func (p *parser) limits(v *node) {
	limits := &p.model.Limits
	p.Fields(v, keys{
		"rate": func(v *node) { limits.Rate = &Limit{Rate: p.rate(v), At: p.At(v)} },
		"callers": func(v *node) {
			for _, pair := range p.Pairs(v) {
				limits.Callers = append(limits.Callers, Limit{pair.Key.Value, p.rate(pair.Value), p.At(pair.Key)})
			}
		},
	})
}

// rate reads a share from 0 to 1, or a percentage with its sign.
func (p *parser) rate(v *node) float64 {
	number := v.Value
	if percent, ok := strings.CutSuffix(number, "%"); ok {
		number = strings.TrimSpace(percent) + "e-2"
	}
	rate, err := strconv.ParseFloat(number, 64)
	if inRange := 0 <= rate && rate <= 1; err != nil || !inRange {
		p.Errorf(v.Line, "a rate is from 0 to 1: write 0.2 or 20%% for a fifth")
	}
	return rate
}

func (p *parser) expectation(v *node) {
	verdicts := make([]string, len(access.Verdicts))
	for i, verdict := range access.Verdicts {
		verdicts[i] = verdict.String()
	}
	e := Expectation{At: p.At(v)}
	hasVerdict := false
	p.Fields(v, keys{
		"caller":       p.textInto(&e.Caller),
		"reads":        p.namesInto(&e.Reads),
		"nothing_from": p.namesInto(&e.NothingFrom),
		"verdict":      func(v *node) { e.Verdict, hasVerdict = p.Choice(v, verdicts...), true },
		"on":           p.namesInto(&e.On),
		"reason":       p.textInto(&e.Reason),
	})
	switch {
	case !yamlfile.IsMapping(v):
	case e.Caller == "":
		p.Errorf(v.Line, "an expectation needs a `caller`; \"*\" means all")
	case hasVerdict != (len(e.On) > 0):
		p.Errorf(v.Line, "`verdict` and `on` go together; give both")
	case len(e.Reads)+len(e.NothingFrom)+len(e.On) == 0:
		p.Errorf(v.Line, "an expectation needs `reads`, `nothing_from`, or `verdict` with `on`")
	}
	p.model.Expect = append(p.model.Expect, e)
}

func (p *parser) disclosure(v *node) {
	d := &p.model.Disclosure
	all := p.disclosureKeys(&d.DisclosureRules)
	all["callers"] = func(v *node) {
		for _, pair := range p.Pairs(v) {
			own := CallerDisclosure{Caller: p.name(pair.Key)}
			p.Fields(pair.Value, p.disclosureKeys(&own.DisclosureRules))
			d.Callers = append(d.Callers, own)
		}
	}
	p.Fields(v, all)
}

func (p *parser) disclosureKeys(rules *DisclosureRules) keys {
	return keys{
		"default": func(v *node) {
			rules.Default = Level(p.Choice(v, string(DiscloseName), string(DiscloseFull), string(DiscloseHidden)))
		},
		"name":   p.namesInto(&rules.Name),
		"full":   p.namesInto(&rules.Full),
		"hidden": p.namesInto(&rules.Hidden),
	}
}

func (p *parser) guard(v *node) {
	g := &p.model.Guard
	p.Fields(v, keys{
		"tenant_fields": func(v *node) {
			// A key left blank must not read as "this store has no tenants".
			if yamlfile.IsMapping(v) {
				g.TenantFields = map[string]string{}
			}
			for _, pair := range p.Pairs(v) {
				g.TenantFields[pair.Key.Value] = strings.ToLower(p.Name(pair.Value))
			}
		},
		"expose":    p.eachNamed(p.exposure),
		"operators": p.namesInto(&g.Operators),
		"audit_log": p.textInto(&g.AuditLog),
	})
}

func (p *parser) exposure(collection, details *node) {
	exposure := Exposure{MaxRows: defaultMaxRows}
	p.Fields(details, keys{"max_rows": func(v *node) { exposure.MaxRows = p.Int(v, 1) }})
	if p.model.Guard.Expose == nil {
		p.model.Guard.Expose = map[string]Exposure{}
	}
	p.model.Guard.Expose[collection.Value] = exposure
}
