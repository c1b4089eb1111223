package ddl

import (
	"cmp"
	"slices"

	pg "github.com/sqlc-dev/oliphant"

	"example.com/blindspot/catalog"
	"example.com/blindspot/catalog/sqltext"
)

func (r *Replayer) addSchema(name string, owner *catalog.Role) *catalog.Schema {
	remember(r, r.cat.Schemas, name)
	schema := r.cat.AddSchema(name, owner)
	schema.At, schema.ACL = r.now.at, r.initialACL(object{schema: schema})
	return schema
}

func (r *Replayer) createSchema(stmt *pg.CreateSchemaStmt) error {
	owner, err := r.role(stmt.Authrole)
	if err != nil {
		return err
	}
	name := cmp.Or(stmt.Schemaname, owner.Name)
	schema := r.cat.Schemas[name]
	switch o := (object{schema: schema}); {
	case schema == nil:
		schema = r.addSchema(name, owner)
		r.created(object{schema: schema})
	case stmt.IfNotExists:
		return nil
	case r.catches(duplicateSchema) || !r.isReplaceable(o) && name != "public":
		return duplicate(duplicateSchema, o)
	}
	return r.createSchemaElements(schema, owner, stmt.SchemaElts)
}

// createSchemaElements runs the statements inside CREATE SCHEMA: in it, as its owner, and kind by kind.
func (r *Replayer) createSchemaElements(schema *catalog.Schema, owner *catalog.Role, elements []*pg.Node) error {
	path := sqltext.Ident(schema.Name)
	for _, name := range r.pathNames() {
		path += ", " + sqltext.Ident(name)
	}
	defer r.enter(owner, catalog.Settings{catalog.SearchPathSetting: path})()
	rank := func(n *pg.Node) int {
		return slices.Index([]bool{n.GetCreateSeqStmt() != nil, n.GetCreateStmt() != nil, n.GetViewStmt() != nil, true}, true)
	}
	for _, element := range slices.SortedStableFunc(slices.Values(elements), func(a, b *pg.Node) int { return rank(a) - rank(b) }) {
		if err := r.apply(element); err != nil {
			return err
		}
	}
	return nil
}

// enter switches to a user, unless nil, and to settings, until the result is called.
func (r *Replayer) enter(user *catalog.Role, settings catalog.Settings) (leave func()) {
	outerUser, outer := r.session.definer, catalog.Settings{}
	r.session.definer = cmp.Or(user, outerUser)
	for name, value := range settings {
		if old, isSet := r.session.local[name]; isSet {
			outer[name] = old
		}
		put(r, r.session.local, name, value)
	}
	return func() {
		r.session.definer = outerUser
		for name := range settings {
			remove(r, r.session.local, name)
		}
		for name, value := range outer {
			put(r, r.session.local, name, value)
		}
	}
}

// extensionSchemas returns the schemas that a well-known extension brings with it.
func extensionSchemas(extension string) []string {
	return map[string][]string{
		"anon": {"anon"}, "citus": {"citus"}, "pg_cron": {"cron"}, "pg_graphql": {"graphql"}, "pg_net": {"net"},
		"pg_repack": {"repack"}, "pg_tle": {"pgtle"}, "pglogical": {"pglogical"}, "pgmq": {"pgmq"},
		"pgsodium": {"pgsodium", "pgsodium_masks"}, "postgis_tiger_geocoder": {"tiger", "tiger_data"},
		"postgis_topology": {"topology"}, "supabase_vault": {"vault"},
		"timescaledb": {"timescaledb_information", "_timescaledb_internal", "_timescaledb_catalog"},
	}[extension]
}

// createExtension notes the extension. Its own objects are not modelled.
func (r *Replayer) createExtension(stmt *pg.CreateExtensionStmt) error {
	if r.extensions[stmt.Extname] && !stmt.IfNotExists && r.catches(duplicateObject) {
		return refuse(duplicateObject, "extension %s already exists", stmt.Extname)
	}
	r.run.mayFail++ // it may not be installed
	put(r, r.extensions, stmt.Extname, true)
	for _, name := range extensionSchemas(stmt.Extname) {
		if r.cat.Schemas[name] == nil {
			put(r, r.evidence.supplied, object{schema: r.addSchema(name, r.currentUser())}, true)
		}
	}
	return nil
}

func (r *Replayer) importForeignSchema(stmt *pg.ImportForeignSchemaStmt) error {
	g := r.addGap("the tables that IMPORT FOREIGN SCHEMA creates are known only to the remote server; use a dump of the result")
	if stmt.ListType != pg.ImportForeignSchemaType_FDW_IMPORT_SCHEMA_LIMIT_TO {
		return nil
	}
	for _, node := range stmt.TableList {
		table, err := r.presumeRelation(qualifiedName{stmt.LocalSchema, node.GetRangeVar().Relname}, catalog.ForeignTable)
		if err != nil {
			return err
		}
		put(r, r.dependencies.servers, table, stmt.ServerName)
		r.touch(g, object{relation: table})
	}
	return nil
}

// comment keeps the comments that describe schemas, relations and columns.
// One on an object that is not there changes nothing.
func (r *Replayer) comment(stmt *pg.CommentStmt) error {
	if r.databases.elsewhere {
		return nil
	}
	if stmt.Objtype == pg.ObjectType_OBJECT_COLUMN {
		name, columnName := splitMember(stmt.Object)
		if table := r.findRelation(name); table != nil && table.Column(columnName) != nil {
			set(r, &table.Column(columnName).Comment, stmt.Comment)
		}
		return nil
	}
	switch o, err := r.findObject(stmt.Objtype, stmt.Object); {
	case err != nil:
		return r.excuse(err, !r.catchesAny())
	case o.relation != nil:
		set(r, &o.relation.Comment, stmt.Comment)
	case o.schema != nil && stmt.Comment != "standard public schema":
		set(r, &o.schema.Comment, stmt.Comment)
	}
	return nil
}
