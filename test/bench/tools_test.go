package bench

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	h "hopwise.dev/hopwise/test/internal/harness"
)

// move takes a product from one version, which is empty for an install, through each of the others.
type move struct {
	*h.World
	product  product
	from     string
	versions []string
}

// tool writes a move's files, and returns the commands to time.
type tool struct {
	name     string
	commands func(move) [][]string
}

var tools = []tool{
	{Hopwise, withHopwise},
	{Flux, hopByHop(withFlux)},
	{Kubectl, hopByHop(withKubectl)},
	{CLIUtils, hopByHop(withCLIUtils)},
	{Helm, hopByHop(withHelm)},
	{Floor, hopByHop(withFloor)},
}

func withHopwise(m move) [][]string {
	m.Want(fmt.Sprintf("%s: {version: %s}", m.product.name, m.versions[len(m.versions)-1]))
	return [][]string{{"hopwise", "apply"}}
}

// hop is one release for a peer, which has a folder of its own.
type hop struct {
	*h.World
	dir             string
	before, objects []manifest
}

func hopByHop(commands func(hop) [][]string) func(move) [][]string {
	return func(m move) (all [][]string) {
		var before []manifest
		if m.from != "" {
			before = m.product.release(m.World, m.from)
		}
		for _, version := range m.versions {
			objects := m.product.release(m.World, version)
			m.Remove("peer/" + version)
			all = append(all, commands(hop{m.World, "peer/" + version, before, objects})...)
			before = objects
		}
		return all
	}
}

// folders writes a folder for each stage, with a file for each object, and returns them in order.
func (p hop) folders(manifests []manifest) (folders []string) {
	staged := stages(manifests)
	for _, stage := range slices.Sorted(maps.Keys(staged)) {
		folders = append(folders, filepath.Join(p.dir, stage))
		for i, m := range staged[stage] {
			p.Write(filepath.Join(p.dir, stage, fileName(i)), m.text)
		}
	}
	return folders
}

func fileName(i int) string { return fmt.Sprintf("%05d.yaml", i) }

func withFlux(p hop) [][]string {
	return [][]string{append([]string{"flux", "inventory.json"}, p.folders(p.objects)...)}
}

func withCLIUtils(p hop) [][]string {
	return [][]string{append([]string{"cliutils"}, p.folders(p.objects)...)}
}

// withFloor is even told which objects have changed.
func withFloor(p hop) [][]string {
	unchanged := map[string]bool{}
	for _, m := range p.before {
		unchanged[m.text] = true
	}
	changed := slices.DeleteFunc(slices.Clone(p.objects), func(m manifest) bool { return unchanged[m.text] })
	if len(changed) == 0 {
		return nil
	}
	return [][]string{append([]string{"floor"}, p.folders(changed)...)}
}

// withKubectl prunes nothing. It waits only on an install, for the CRDs, without which it fails.
func withKubectl(p hop) (commands [][]string) {
	kubectl := p.Sandbox.Bin("kubectl")
	for _, folder := range p.folders(p.objects) {
		commands = append(commands, []string{kubectl, "apply", "--server-side", "--force-conflicts", "-f", folder})
		if p.before == nil && filepath.Base(folder) == definitions {
			commands = append(commands, []string{kubectl, "wait", "--for=condition=Established", "crd", "--all"})
		}
	}
	return commands
}

// withHelm leaves CRDs to kubectl, as charts tell their users to. As templates, kube-prometheus' do not fit in a Helm release.
func withHelm(p hop) [][]string {
	staged := stages(p.objects)
	chart := filepath.Join(p.dir, "chart")
	p.Write(filepath.Join(chart, "Chart.yaml"), "{apiVersion: v2, name: bench, version: "+filepath.Base(p.dir)+"}\n")
	for i, m := range staged[objects] {
		p.Write(filepath.Join(chart, "templates", fileName(i)), strings.ReplaceAll(m.text, "{{", `{{ "{{" }}`))
	}
	p.objects = staged[definitions]
	return append(withKubectl(p), []string{"helm", "upgrade", "--install", "--wait", "--qps=-1", "--burst-limit=-1", "bench", "./" + chart})
}
