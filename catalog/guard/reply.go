package guard

// Reply holds either Effective and Rewrites, or Refused.
type Reply struct {
	Effective *Find     `json:"effective,omitzero"`
	Rewrites  []Rewrite `json:"rewrites,omitzero"`
	Refused   *Refusal  `json:"refused,omitzero"`
}

// Find is a request that may run. Its documents are Extended JSON.
type Find struct {
	Collection string   `json:"collection"`
	Filter     Document `json:"filter"`
	Projection Document `json:"projection,omitempty"`
	Sort       Document `json:"sort,omitempty"`
	Limit      int      `json:"limit"`
}

// Rewrite is one difference between the request as asked and as it would run.
type Rewrite struct {
	Kind RewriteKind `json:"kind"`
	// Path is the place in the request as asked, such as filter.$or.1.tenant.
	Path    string `json:"path"`
	Message string `json:"message"`
}

// RewriteKind says what was done.
type RewriteKind string

// The kinds of rewrite.
const (
	Bound       RewriteKind = "bound"
	Overwritten RewriteKind = "overwritten"
	Removed     RewriteKind = "removed"
	Respelt     RewriteKind = "respelt"
	Fenced      RewriteKind = "fenced"
	Capped      RewriteKind = "capped"
	Overridden  RewriteKind = "overridden"
)

// Refusal says why nothing may run, and what to do instead.
type Refusal struct {
	Reason string `json:"reason"`
}

func refuse(err error) Reply { return Reply{Refused: &Refusal{Reason: err.Error()}} }
