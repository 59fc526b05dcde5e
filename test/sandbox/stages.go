package sandbox

import (
	"bytes"
	_ "embed"
	"text/template"
)

// stage is a change that kwok makes to a pod.
type stage struct {
	Name string
	// When is a jq condition on the pod; stages.yaml.tmpl defines its functions.
	// No two stages may hold at once, or kwok picks one at random.
	When string
	// Slow stages come 5 s late for runs-5s.
	Slow  bool
	Phase string
	Ready bool
	// Container is YAML for the state in each container's status.
	Container string
}

const running = `state: {running: {startedAt: "{{ Now }}"}}`

var stages = []stage{
	{
		Name: "fail-to-pull", When: `pending and image("never-starts") and (waiting | not)`, Phase: "Pending",
		Container: `state: {waiting: {reason: ImagePullBackOff, message: 'Back-off pulling image "{{ .image }}"'}}`,
	},
	{
		Name: "start", When: `starts and (image("fails|runs-5s") | not)`,
		Phase: "Running", Ready: true, Container: running,
	},
	{
		Name: "start-unready", When: `starts and image("fails|runs-5s")`,
		Phase: "Running", Container: running,
	},
	{
		Name: "get-ready", When: `running and restarts and image("runs-5s") and (ready or image("fails") | not)`, Slow: true,
		Phase: "Running", Ready: true, Container: running,
	},
	{
		Name: "succeed", When: `running and (restarts or image("fails|runs-forever") | not)`, Slow: true,
		Phase: "Succeeded", Container: `state: {terminated: {exitCode: 0, reason: Completed, finishedAt: "{{ Now }}"}}`,
	},
	{
		Name: "fail", When: `running and image("fails") and (restarts | not)`, Slow: true,
		Phase: "Failed", Container: `state: {terminated: {exitCode: 1, reason: Error, finishedAt: "{{ Now }}"}}`,
	},
	{
		// A ReplicaSet would replace Failed pods without pause, and for ever.
		Name: "crash", When: `running and image("fails") and restarts and (waiting | not)`, Slow: true, Phase: "Running",
		Container: `state: {waiting: {reason: CrashLoopBackOff, message: back-off restarting failed container}},` +
			` lastState: {terminated: {exitCode: 1, reason: Error}}`,
	},
}

//go:embed stages.yaml.tmpl
var stagesTemplate string

// podStages is kwok's configuration. It holds templates of kwok's own, hence the delimiters.
func podStages() ([]byte, error) {
	parsed, err := template.New("stages").Delims("<<", ">>").Parse(stagesTemplate)
	if err != nil {
		return nil, err
	}
	var config bytes.Buffer
	err = parsed.Execute(&config, stages)
	return config.Bytes(), err
}
