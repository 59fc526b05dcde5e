package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// usageError is a mistake on the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// The annotations of a flag.
const (
	// excludes has the flags that cannot be given together with this flag.
	excludes = "excludes"
	// mayBeEmpty is set where an empty value is accepted, or is checked by the command.
	mayBeEmpty = "may-be-empty"
)

func exclude(cmd *cobra.Command, flag string, others ...string) {
	_ = cmd.Flags().SetAnnotation(flag, excludes, others) // It fails only for a flag that the command lacks.
}

func allowEmpty(cmd *cobra.Command, flags ...string) {
	for _, flag := range flags {
		_ = cmd.Flags().SetAnnotation(flag, mayBeEmpty, []string{})
	}
}

// checkUsage refuses empty flags and arguments, and flags that exclude each other. For example, an unset variable after
// --context must not select the current cluster.
func checkUsage(cmd *cobra.Command, args []string) error {
	var faults []error
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		list, isList := flag.Value.(pflag.SliceValue)
		hasEmptyItem := isList && slices.Contains(list.GetSlice(), "")
		empty := flag.Value.String() == "" || hasEmptyItem
		if empty && flag.Annotations[mayBeEmpty] == nil {
			faults = append(faults, fmt.Errorf("--%s: it is empty; give a value, or leave the flag out", flag.Name))
		}
		for _, other := range flag.Annotations[excludes] {
			if cmd.Flags().Changed(other) {
				faults = append(faults, fmt.Errorf("--%s does nothing with --%s; leave one of them out", other, flag.Name))
			}
		}
	})
	// A shell asks for completions with an empty last word.
	if at := slices.Index(args, ""); at >= 0 && cmd.Name() != cobra.ShellCompRequestCmd {
		faults = append(faults, fmt.Errorf("argument %d is empty; give a value, or leave it out", at+1))
	}
	return errors.Join(append(faults, cmd.ValidateRequiredFlags())...)
}

// arguments returns the words of a command's usage line, such as PRODUCT and [ID].
func arguments(cmd *cobra.Command) []string {
	line, _, _ := strings.Cut(cmd.Use, " --")
	return strings.Fields(line)[1:]
}

// asInUsage accepts only the arguments that the command's usage line names.
func asInUsage(cmd *cobra.Command, args []string) error {
	words := arguments(cmd)
	switch {
	case len(args) > len(words) && !strings.HasSuffix(cmd.Use, "...]"):
		return fmt.Errorf("%q is one argument too many; write: %s %s", args[len(words)], cmd.Parent().CommandPath(), cmd.Use)
	case len(args) < len(words) && !strings.HasPrefix(words[len(args)], "["):
		return fmt.Errorf("%s is missing; write: %s %s", words[len(args)], cmd.Parent().CommandPath(), cmd.Use)
	}
	return nil
}

// explainFlagError adds a remedy, and keeps Go's own names out of the message.
func explainFlagError(cmd *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		return unknownFlag(cmd, unknown)
	}
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		flag := invalid.GetFlag()
		remedy, known := map[string]string{
			"bool": "give the flag alone", "int": "write a whole number", "duration": "write it as in 15s, 10m or 1h",
		}[flag.Value.Type()]
		if known {
			return fmt.Errorf("--%s cannot be %q; %s", flag.Name, invalid.GetValue(), remedy)
		}
	}
	return err
}

func unknownFlag(cmd *cobra.Command, err *pflag.NotExistError) error {
	name := err.GetSpecifiedName()
	if letters := err.GetSpecifiedShortnames(); letters != "" {
		name, _, _ = strings.Cut(letters, "=")
	}
	if !cmd.HasParent() && name == "version" {
		return fmt.Errorf("%w\n  did you mean hopwise version?", err)
	}
	var known []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { known = append(known, "--"+flag.Name) })
	return fmt.Errorf("%w\n  %s", err, catalog.Suggest("--"+name, known))
}

// checkTopics makes help and completion refuse a word that they do not know. By default, Cobra's commands exit with 0
// for such a word.
func checkTopics(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "help":
			cmd.Args = func(_ *cobra.Command, args []string) error {
				_, _, err := root.Find(args)
				return err
			}
		case "completion":
			cmd.Args = cobra.ArbitraryArgs
			cmd.RunE = func(cmd *cobra.Command, _ []string) error {
				var shells []string
				for _, shell := range cmd.Commands() {
					shells = append(shells, shell.Name())
				}
				return usagef("name one of these shells: %s", strings.Join(shells, ", "))
			}
		}
	}
}

// parseFrom reads --from, which is the zero version if it is not given.
func parseFrom(text string) (from version.Version, err error) {
	if text == "" {
		return from, nil
	}
	if from, err = version.Parse(text); err != nil {
		return from, usagef("--from: %w", err)
	}
	return from, nil
}
