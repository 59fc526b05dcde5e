package bench

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	h "hopwise.dev/hopwise/test/harness"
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
			all, before = append(all, commands(hop{m.World, "peer/" + version, before, objects})...), objects
		}
		return all
	}
}

// folders writes a folder for each stage, with a file for each object, and returns them in order.
func (p hop) folders(objects []manifest, write func(folder, file, text string)) (folders []string) {
	staged := stages(objects)
	for _, stage := range slices.Sorted(maps.Keys(staged)) {
		folders = append(folders, filepath.Join(p.dir, stage))
		for i, m := range staged[stage] {
			write(folders[len(folders)-1], fmt.Sprintf("%05d.yaml", i), m.text)
		}
	}
	return folders
}

func (p hop) plain(objects []manifest) []string {
	return p.folders(objects, func(folder, file, text string) { p.Write(filepath.Join(folder, file), text) })
}

func withFlux(p hop) [][]string {
	return [][]string{append([]string{"flux", "inventory.json"}, p.plain(p.objects)...)}
}

func withCLIUtils(p hop) [][]string {
	return [][]string{append([]string{"cliutils"}, p.plain(p.objects)...)}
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
	return [][]string{append([]string{"floor"}, p.plain(changed)...)}
}

// withKubectl prunes nothing. It waits only on an install, for the CRDs, without which it fails.
func withKubectl(p hop) (commands [][]string) {
	kubectl := p.Sandbox.Bin("kubectl")
	for _, folder := range p.plain(p.objects) {
		commands = append(commands, []string{kubectl, "apply", "--server-side", "--force-conflicts", "-f", folder})
		if p.before == nil && filepath.Base(folder) == "definitions" {
			commands = append(commands, []string{kubectl, "wait", "--for=condition=Established", "crd", "--all"})
		}
	}
	return commands
}

// withHelm has a chart for each stage, since Helm upgrades CRDs only if they are templates.
func withHelm(p hop) (commands [][]string) {
	charts := p.folders(p.objects, func(folder, file, text string) {
		p.Write(filepath.Join(folder, "templates", file), strings.ReplaceAll(text, "{{", `{{ "{{" }}`))
	})
	for _, chart := range charts {
		name := filepath.Base(chart)
		p.Write(filepath.Join(chart, "Chart.yaml"), fmt.Sprintf("{apiVersion: v2, name: %s, version: %s}\n", name, filepath.Base(p.dir)))
		commands = append(commands, []string{"helm", "upgrade", "--install", "--wait", "--qps=-1", "--burst-limit=-1", name, "./" + chart})
	}
	return commands
}
