package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"example.com/blindspot/catalog"
	"example.com/blindspot/catalog/describe"
	"example.com/blindspot/report"
)

func (a *app) describeCommand() *cobra.Command {
	var project projectFlags
	var output outputFlags
	var audience string
	audiences := []string{string(describe.Agent), string(describe.Human)}
	cmd := &cobra.Command{
		Use:   "describe [RELATION]",
		Short: "Write what to tell an agent, or a person, about one caller's access",
		Long: `Describe the schema for one caller: columns, privileges, row-level security and a verdict
per relation. No policy expression, setting value or reason is in it. An agent is told of
what it cannot read as far as disclosure in the role model allows; a human is not.
Without --caller, only the facts that depend on no role are given.`,
		Example: `  blindspot describe --caller analyst --format markdown -o schema.md
  blindspot describe --caller analyst hr_compensation --format json
  blindspot describe --caller analyst --audience human`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if audience != string(describe.Agent) && audience != string(describe.Human) {
				return fmt.Errorf("--audience: %q is not an audience; choose agent or human", audience)
			}
			if len(project.callers) > 1 {
				return errors.New("a description is for one caller; give --caller once")
			}
			p, err := a.load(cmd.Context(), &project)
			if err != nil {
				return err
			}
			var caller *catalog.Caller
			if len(project.callers) == 1 {
				caller = p.Callers[0]
			}
			doc, err := description(describe.New(p, caller, describe.Audience(audience)), args)
			if err != nil {
				return err
			}
			return a.render(cmd.Context(), &output, doc)
		},
	}
	project.registerOneCaller(cmd)
	output.register(cmd, report.Terminal, report.JSON, report.Markdown)
	cmd.Flags().StringVar(&audience, "audience", audiences[0], "who reads it: `agent|human`")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("audience", cobra.FixedCompletions(audiences, cobra.ShellCompDirectiveNoFileComp)))
	return cmd
}

func description(briefing *describe.Briefing, names []string) (*report.Document, error) {
	if len(names) == 0 {
		return report.Schema(briefing, briefing.Relations()), nil
	}
	relation, err := briefing.Relation(names[0])
	if err != nil {
		return nil, err
	}
	return report.OneRelation(briefing, relation), nil
}
