package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/kube/store"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/tools/importer"
)

// steps returns what the reader does next, in order. Each step is a sentence, and then one line for each command.
func (c *importCommand) steps(result importer.Result) (steps []string) {
	step := func(sentence string, lines ...string) {
		if len(lines) > 0 {
			steps = append(steps, sentence+"\n"+strings.Join(lines, "\n"))
		}
	}
	h := result.Handover
	state := c.connection.namespace
	if h.NeedsNamespace {
		step("Create Hopwise's namespace.", c.kubectl("kubectl create namespace "+shellWord(state)))
	}
	if h.KeySecret != "" {
		step("Give the agent the key. apply and diff also take SOPS_AGE_KEY_FILE.",
			c.kubectl(fmt.Sprintf("kubectl create secret generic %s -n %s --from-file=age.agekey=KEY-FILE", h.KeySecret, state)))
	}
	step("Create the Secrets for what was left out of the repository.", c.secretCommands(result)...)
	step("Keep the old tool from deleting what the products need.", c.commands(h.Protect)...)
	step("Stop the old tool. This deletes nothing.", c.commands(h.Stop)...)

	sentence := "Commit, so that the agent adopts it, or run:"
	if slices.ContainsFunc(h.Unadopted, func(i *importer.Imported) bool { return len(i.Differences) > 0 || i.Unknown != nil }) {
		sentence = "Look at the differences above, and correct the values or add patches. Then commit, or run:"
	}
	if len(h.Unadopted) > 0 {
		step(sentence, c.hopwise("apply", result))
	}
	step("Once it is Ready, remove Helm's record alone. Never run helm uninstall, which deletes the objects.", c.commands(h.Forget)...)
	step("Remove these from the old tool's repository, and push. Keep every other object there, as a product may use it.", h.InGit...)
	step("Delete what is stopped. Use kubectl, as the argocd command would delete the objects too.", c.commands(h.Delete)...)
	step("Let the parents run again, once those are gone from the cluster and from their repository.", c.commands(h.Resume)...)
	return append(steps, c.lastSteps(h)...)
}

// lastSteps returns the steps that end with the old tools gone.
func (c *importCommand) lastSteps(h importer.Handover) (steps []string) {
	if h.AwaitsParents {
		return []string{"Run this import again when the old tool has seen that push. It prints the steps that are left."}
	}
	for _, tool := range slices.Sorted(maps.Keys(h.StillRun)) {
		switch others := h.StillRun[tool]; {
		case others > 0:
			steps = append(steps, fmt.Sprintf("%s runs %s, here or in other clusters. Keep it until none is left.", tool, terminal.Count(others, "other release")))
		case tool == importer.Flux:
			steps = append(steps, "Remove Flux. Its namespace stays, as a product may read from it.\n"+c.kubectl("flux uninstall --keep-namespace"))
		default:
			steps = append(steps, "Uninstall "+tool+" in the way that it was installed.")
		}
	}
	return steps
}

func (c *importCommand) secretCommands(result importer.Result) (commands []string) {
	for _, i := range result.Handover.NeedSecrets {
		receiver := "kubectl create -f -"
		if i.HasKeys() { // The agent's Secret may exist.
			receiver = "kubectl apply --server-side --force-conflicts -f -"
		}
		commands = append(commands,
			c.hopwise("import "+shellWord(i.String()), result)+c.sourceForSecrets(i)+" --print-secrets | "+c.kubectl(receiver))
	}
	return commands
}

func (c *importCommand) commands(commands []terminal.Command) (lines []string) {
	for _, command := range commands {
		lines = append(lines, c.kubectl(command.String()))
	}
	return lines
}

// sourceForSecrets returns a placeholder for --source, if the flag is needed. It does not repeat the real source, which
// may have a login in it.
func (c *importCommand) sourceForSecrets(i *importer.Imported) string {
	if c.request.Source != "" && i.Reconciler != nil && i.Folder == "" {
		return " --source SOURCE"
	}
	return ""
}

// kubectl makes a command reach the cluster that was read.
func (c *importCommand) kubectl(command string) string {
	return command + flagIfSet("kubeconfig", c.connection.kubeconfig) + flagIfSet("context", c.connection.context)
}

func (c *importCommand) hopwise(arguments string, result importer.Result) string {
	if c.connection.namespace != store.DefaultNamespace {
		arguments += flagIfSet("state-namespace", c.connection.namespace)
	}
	return c.kubectl("hopwise " + arguments + flagIfSet("cluster", result.Cluster) + flagIfSet("repo", c.repo))
}

func flagIfSet(flag, value string) string {
	if value == "" {
		return ""
	}
	return " --" + flag + " " + shellWord(value)
}

func shellWord(text string) string { return terminal.Command{text}.String() }
