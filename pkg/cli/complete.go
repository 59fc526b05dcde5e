package cli

import (
	"context"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"hopwise.dev/hopwise/pkg/internal/tools/recipe"
)

// completionTimeout keeps a server that hangs from hanging the shell.
const completionTimeout = 5 * time.Second

// commandLine is a command line that is being completed.
type commandLine struct {
	ctx  context.Context
	cmd  *cobra.Command
	args []string
}

// completer returns the words that may come next. If it fails, it returns no words.
type completer func(commandLine) []string

// addCompletion adds shell completion to every command, based on the words of its usage line and the names of its
// flags.
func addCompletion(cmd *cobra.Command) {
	for _, child := range cmd.Commands() {
		addCompletion(child)
	}
	if cmd.HasSubCommands() {
		return
	}
	cmd.ValidArgsFunction = completeArgument
	for flag, words := range map[string]completer{
		"cluster": commandLine.clusters,
		"context": commandLine.contexts,
		"from":    commandLine.versions,
		"to":      commandLine.targets,
		"version": commandLine.targets,
	} {
		if cmd.Flag(flag) != nil {
			_ = cmd.RegisterFlagCompletionFunc(flag, words.complete) // This fails if the flag already has a completion.
		}
	}
}

func completeArgument(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
	usage := arguments(cmd)
	word := ""
	if len(args) < len(usage) || strings.Contains(cmd.Use, "...") {
		word = strings.Trim(usage[min(len(args), len(usage)-1)], "[.]")
	}
	switch word {
	case "PRODUCT":
		return completer(commandLine.products).complete(cmd, args, prefix)
	case "ID":
		return completer(commandLine.approvals).complete(cmd, args, prefix)
	case "NAME":
		if cmd.Name() == "import" {
			return completer(commandLine.installedCharts).complete(cmd, args, prefix)
		}
		return completer(func(commandLine) []string { return recipe.Names() }).complete(cmd, args, prefix)
	case "DIR":
		return nil, cobra.ShellCompDirectiveFilterDirs
	case "", "VERSION": // The VERSION of add is a new version, so there is nothing to offer.
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return nil, cobra.ShellCompDirectiveDefault
}

// plainWord matches what a shell takes as it is. A file's or context's name can hold anything.
var plainWord = regexp.MustCompile(`^[\pL\pN_.,:/@+=-]+$`)

func (words completer) complete(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
	ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
	defer cancel()
	var offered []string
	seen := map[string]bool{}
	for _, word := range words(commandLine{ctx, cmd, args}) {
		if strings.HasPrefix(word, prefix) && plainWord.MatchString(word) && !seen[word] {
			offered = append(offered, word)
			seen[word] = true
		}
	}
	return offered, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}
