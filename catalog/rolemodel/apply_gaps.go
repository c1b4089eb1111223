package rolemodel

import (
	"path"
	"slices"

	"example.com/blindspot/catalog"
	"example.com/blindspot/catalog/names"
)

func (a *applier) acknowledge() {
	for _, acknowledgement := range a.model.Acknowledge {
		pattern, matched := acknowledgement.Gap, false
		var places []string
		for _, gap := range a.cat.Gaps {
			places = append(places, gap.At.String())
			if a.covers(pattern.Text, gap.At) {
				gap.Acknowledged, matched = true, true
			}
		}
		// A server has no files, so a model shared with the migrations cannot match there.
		if !matched && a.fromFiles() {
			a.unknown("gap", pattern, slices.Values(places), "if it is mended, remove this acknowledgement")
		}
	}
}

// covers holds a pattern against a place as reports print it, as the model's own
// folder sees it, and by the file's name alone.
func (a *applier) covers(pattern string, at catalog.Location) bool {
	if at.File == "" {
		return names.Glob(pattern, "")
	}
	matches := func(pattern, file string) bool {
		return names.Glob(pattern, file) || names.Glob(pattern, catalog.Location{File: file, Line: at.Line}.String())
	}
	return matches(path.Clean(pattern), at.File) || matches(pattern, path.Base(at.File)) ||
		matches(path.Join(path.Dir(a.model.File), pattern), at.File)
}

func (a *applier) fromFiles() bool {
	return slices.ContainsFunc(a.index.Relations(), func(r *catalog.Relation) bool { return r.At.File != "" })
}
