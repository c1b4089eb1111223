package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"example.com/blindspot/report"
)

// commonFormats are those of a document with Blocks, Data and a Sheet.
var commonFormats = []report.Format{report.Terminal, report.JSON, report.Markdown, report.CSV, report.HTML}

var formatOfExtension = map[string]report.Format{
	".json": report.JSON, ".md": report.Markdown, ".csv": report.CSV, ".html": report.HTML,
	".htm": report.HTML, ".sarif": report.SARIF, ".xml": report.JUnit,
}

// outputFlags are --format and --output.
type outputFlags struct {
	command string
	offered []report.Format
	named   report.Format
	path    string
}

// register adds the flags to a command. The first format is the default.
func (o *outputFlags) register(cmd *cobra.Command, formats ...report.Format) {
	o.command, o.offered = cmd.Name(), formats
	cmd.Flags().Var(o, "format", "one of "+strings.Join(o.names(), ", ")+" (default "+string(formats[0])+", or what the name of --output implies)")
	cmd.Flags().StringVarP(&o.path, "output", "o", "", "write to `FILE` instead of standard output")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(o.names(), cobra.ShellCompDirectiveNoFileComp)))
}

// format returns the format to write.
func (o *outputFlags) format() report.Format {
	if o.named != "" {
		return o.named
	}
	if slices.Contains(o.offered, o.implied()) {
		return o.implied()
	}
	return o.offered[0]
}

// implied returns the format that the name of the file implies, or "".
func (o *outputFlags) implied() report.Format {
	return formatOfExtension[strings.ToLower(filepath.Ext(o.path))]
}

func (o *outputFlags) names() []string {
	names := make([]string, len(o.offered))
	for i, format := range o.offered {
		names[i] = string(format)
	}
	return names
}

// Set, String and Type make --format a flag that is checked before any work is done.
func (o *outputFlags) Set(name string) error {
	o.named = report.Format(strings.ToLower(name))
	if o.named == "md" {
		o.named = report.Markdown
	}
	if !slices.Contains(o.offered, o.named) {
		return fmt.Errorf("the formats are %s", strings.Join(o.names(), ", "))
	}
	return nil
}

func (o *outputFlags) String() string { return string(o.named) }
func (*outputFlags) Type() string     { return "FORMAT" }

// render writes a document where and how the flags say.
func (a *app) render(ctx context.Context, o *outputFlags, doc *report.Document) error {
	if isAmong(o.path, a.inputs) {
		return fmt.Errorf("%s is one of the files that the report is made from; choose another --output", o.path)
	}
	if o.named == "" && o.implied() != "" && o.implied() != o.format() {
		a.warn("%s has no %s format, so %s holds a %s; --format takes %s", o.command, o.implied(), o.path, o.format(), strings.Join(o.names(), ", "))
	}
	return a.write(ctx, o.path, func(w io.Writer) error { return doc.Render(w, o.format(), screenOf(w)) })
}

// write gives content the standard output if path is "" or "-", and otherwise
// writes the file whole or not at all.
func (a *app) write(ctx context.Context, path string, content func(io.Writer) error) error {
	if path == "" || path == "-" {
		return content(a.Out)
	}
	a.reportFile = path
	return a.writeFile(ctx, path, content)
}

// screenOf describes w. COLUMNS sets the width, also of what is not a terminal.
func screenOf(w io.Writer) report.Screen {
	var screen report.Screen
	if isTerminal(w) {
		screen.Colour = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
		screen.Width, _, _ = term.GetSize(int(w.(*os.File).Fd()))
	}
	if columns, err := strconv.Atoi(os.Getenv("COLUMNS")); err == nil && columns > 0 {
		screen.Width = columns
	}
	return screen
}

// isTerminal reports whether a person is watching w, as progress and colour require.
func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
