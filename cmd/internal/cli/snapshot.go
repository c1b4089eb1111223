package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"example.com/blindspot/catalog/snapshot"
	"example.com/blindspot/catalog/source"
)

func (a *app) snapshotCommand() *cobra.Command {
	var project projectFlags
	var path string
	cmd := &cobra.Command{
		Use:   "snapshot",
		Short: "Write the catalog and the role model as one JSON file",
		Long: `Write the catalog and the role model as one sorted JSON file, to commit. It holds no
password and no connection string. Every command takes it as --catalog, and 'check' as --base.`,
		Example: `  blindspot snapshot -o access.json
  blindspot snapshot --catalog postgres://reader@db/app --roles roles.yaml -o access.json`,
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			p, err := a.load(cmd.Context(), &project)
			if err != nil {
				return err
			}
			// A snapshot given as the catalog may be brought up to date in place.
			if isAmong(path, project.sourceFiles(p)) {
				return fmt.Errorf("%s is one of the files that the snapshot is made from; choose another --output", path)
			}
			return a.writeSnapshot(cmd.Context(), &project, p, path)
		},
	}
	project.registerSources(cmd)
	project.registerGold(cmd)
	cmd.Flags().StringVarP(&path, "output", "o", "", "write to `FILE` instead of standard output")
	return cmd
}

// writeSnapshot takes from the questions, if there are any, which are bad and what settings they read.
func (a *app) writeSnapshot(ctx context.Context, f *projectFlags, p *source.Project, path string) error {
	stored := snapshot.Snapshot{Catalog: p.Catalog, Model: p.Model, BadLabels: p.BadLabels}
	var questions []string
	if f.goldPath(p) != "" {
		switch set, err := loadGold(ctx, f, p); {
		case err == nil:
			stored.BadLabels = set.BadDigests()
			for _, l := range set.Labelled {
				questions = append(questions, l.SQL)
			}
		case f.gold != "" || ctx.Err() != nil:
			return err
		default:
			a.warn("the snapshot is made without the questions: %v", err)
		}
	}
	return a.write(ctx, path, func(w io.Writer) error { return snapshot.Write(w, stored, questions...) })
}
