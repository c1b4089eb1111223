package report

import "bufio"

func (r checkReport) data() Object {
	return Object{
		{"passed", !r.Failed()}, {"summary", r.headline()}, {"findings", findingLines{r}},
		{"accepted", r.Accepted}, {"notes", r.notes()},
	}
}

// findingLines is the JSON array of findings, with one for each caller.
type findingLines struct{ checkReport }

func (r findingLines) stream(w *bufio.Writer, indent string) error {
	r.All = true
	separator := "["
	for _, group := range r.Groups {
		for _, f := range group.Findings {
			// All but the caller is encoded once.
			rest := inline(struct {
				Subject   string   `json:"subject"`
				Message   string   `json:"message"`
				Fails     bool     `json:"fails"`
				Questions []string `json:"questions"`
				Cause     string   `json:"cause"`
				File      string   `json:"file,omitempty"`
				Line      int      `json:"line,omitzero"`
			}{
				f.Subject, joinDetails(f.Subject+" "+f.Change, r.details(f)), f.Fails, f.Questions,
				group.Cause.Text, group.Cause.At.File, group.Cause.At.Line,
			})[1:]
			callers := f.Callers
			if len(callers) == 0 {
				callers = []string{""}
			}
			for _, caller := range callers {
				put(w, separator, "\n", indent, indentStep, `{"rule": "`, f.Rule.String(), `", "caller": `, inline(caller), ", ", rest)
				separator = ","
			}
		}
	}
	if separator == "[" {
		put(w, "[]")
	} else {
		put(w, "\n", indent, "]")
	}
	return nil
}
