package cli

import (
	"fmt"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/kube/store"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/tools/importer"
)

// steps returns what the reader does next, in order. Each step is a sentence, and then one line for each command.
func (c *importCommand) steps(added []*importer.Imported, result importer.Result) (steps []string) {
	var secrets, stops, records []string
	for _, i := range added {
		if i.Secret != "" {
			secrets = append(secrets, c.hopwise("import "+shellWord(i.String()), result)+c.sourceForSecrets(i)+
				" --print-secrets | "+c.kubectl("kubectl create -f -"))
		}
		if i.Reconciler != nil {
			stops = append(stops, c.kubectl(i.Reconciler.Stop()[0]))
		}
		if forget := i.ForgetCommand(); forget != "" {
			records = append(records, c.kubectl(forget))
		}
	}
	step := func(sentence string, commands ...string) {
		if len(commands) > 0 {
			steps = append(steps, sentence+"\n"+strings.Join(commands, "\n"))
		}
	}
	step("Create the Secret for the values that were left out. With --age, import encrypts them instead.", secrets...)
	if result.KeySecret != "" {
		step("Give the agent the key, unless it has it. apply and diff also take SOPS_AGE_KEY_FILE.", c.kubectl(fmt.Sprintf(
			"kubectl create secret generic %s -n %s --from-file=age.agekey=KEY-FILE", result.KeySecret, c.connection.namespace)))
	}
	step("Stop the old tool. If its object comes from git, commit the same change there.", stops...)
	sentence := "Commit, so that the agent adopts it, or run:"
	if slices.ContainsFunc(added, func(i *importer.Imported) bool { return len(i.Differences) > 0 || i.Unknown != nil }) {
		sentence = "Look at the differences above, and correct the values or add patches. Then commit, or run:"
	}
	step(sentence, c.hopwise("apply", result))
	step("Once it is Ready, remove Helm's record alone. Never run helm uninstall, which deletes the objects.", records...)
	if len(stops) > 0 {
		steps = append(steps, "Delete the HelmRelease or Application only once it is stopped, or it deletes the objects.")
	}
	return steps
}

// sourceForSecrets returns a placeholder for --source, if the flag is needed. It does not repeat the real source, which
// may have a login in it.
func (c *importCommand) sourceForSecrets(i *importer.Imported) string {
	if c.request.Source != "" && i.Reconciler != nil {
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
