// Package passwords plays seeded random histories in which keys are rotated, sources are emptied, Secrets are deleted and stray
// files appear, between upgrades, failed hops and kills. No password may change, unless git gives a new one.
//
// It judges from a watch of the Secrets, and never reads Hopwise's record.
package passwords

import (
	"cmp"
	"encoding/base64"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"hopwise.dev/hopwise/pkg/api"
	h "hopwise.dev/hopwise/test/internal/harness"
	"hopwise.dev/hopwise/test/internal/timeline"
)

var (
	seeds   = flag.Int("seeds", 3, "play the histories of the seeds from 1 to this one")
	oneSeed = flag.Int("seed", 0, "play the history of this seed alone")
)

func TestMain(m *testing.M) { h.Main(m) }

func TestHistories(t *testing.T) {
	for seed := max(*oneSeed, 1); seed <= cmp.Or(*oneSeed, *seeds); seed++ {
		t.Run(fmt.Sprint("seed-", seed), func(t *testing.T) {
			t.Parallel()
			play(t, seed)
		})
	}
}

const valuesFile = "values/secrets.yaml"

// templates has one Secret for each way in which a product gets a password.
var templates = map[string]string{
	"drawn":  `stringData: {password: {{ randAlphaNum 16 | quote }} }`,
	"shaped": `stringData: {password: "db://app:{{ randAlpha 20 | lower }}@db/"}`,
	"found":  `data: {password: {{ dig "data" "password" (randAlphaNum 16 | b64enc) (lookup "v1" "Secret" .Release.Namespace "found") }} }`,
	"given":  `stringData: {password: {{ .Values.given }} }`,
	"synced": `stringData: {password: {{ .Values.synced }} }`,
}

type player struct {
	*h.World
	random   *rand.Rand
	timeline *timeline.Timeline[map[string]string]
	agent    *h.Process
	// keys has the file of all keys, and recipients those keys. The first is the one in use.
	keys       string
	recipients []string
	version    int
	// given counts the passwords that git has given.
	given int
	head  string
}

func play(t *testing.T, seed int) {
	p := &player{World: h.New(t), random: rand.New(rand.NewPCG(uint64(seed), 0))}
	p.setUp()
	events := map[string]func(){
		"upgrade": func() { p.upgrade("web") },
		"fail, and then fix": func() {
			p.upgrade("never-starts")
			p.awaitPhase(api.PhaseFailed)
			p.upgrade("web")
		},
		"rotate the key":      p.rotate,
		"empty the file":      p.emptyFile,
		"empty valuesFrom":    p.emptyValuesFrom,
		"give a new password": p.give,
		"add a stray file": func() {
			p.Write(p.release()+[]string{".DS_Store", "README.md", "templates/_a.tpl"}[p.random.IntN(3)], fmt.Sprint("# ", p.random.Int()))
			p.commit()
		},
		"delete a Secret": p.deleteSecret,
		"delete a Secret while no agent runs, and upgrade": func() {
			p.whileDown(func() {
				p.deleteSecret()
				p.upgrade("web")
			})
		},
		"kill the agent": func() { p.whileDown(func() {}) },
	}
	names := slices.Sorted(maps.Keys(events))
	for range 8 {
		name := names[p.random.IntN(len(names))]
		p.timeline.Note("> "+name, nil)
		events[name]()
		if p.random.IntN(2) == 0 {
			p.awaitPhase(api.PhaseReady)
		}
	}
	p.awaitPhase(api.PhaseReady)
	for name := range templates {
		p.AwaitField(h.Secrets, name, "kind", "Secret")
	}
	p.AwaitField(h.Secrets, "given", "data.password", encoded(fmt.Sprint("given-", p.given)))
	p.judge(seed)
}

func (p *player) setUp() {
	p.Create("{apiVersion: v1, kind: Namespace, metadata: {name: $NS}}")
	p.T.Cleanup(func() { // Hundreds of histories share a server.
		p.Delete(h.Namespaces, "/$NS")
		p.Delete(h.Namespaces, "/"+p.State)
	})
	p.timeline = timeline.Watch[map[string]string](p.World, []string{h.Secrets}, "$NS")
	var all []byte
	for range 2 {
		file, recipient := p.AgeKey()
		key, err := os.ReadFile(file)
		p.Must(err)
		all = append(all, key...)
		p.keys = file
		p.recipients = append(p.recipients, recipient)
	}
	p.Must(os.WriteFile(p.keys, all, 0o600))
	p.sync("synced: from-the-vault")
	p.writeGiven()
	p.upgrade("web")
	p.startAgent()
	p.awaitPhase(api.PhaseReady)
}

func (p *player) release() string { return fmt.Sprintf("releases/shop/%d.0.0/", p.version) }

func (p *player) commit() { p.head = p.Commit() }

// upgrade adds a release. Each draws another number of values before its passwords.
func (p *player) upgrade(image string) {
	p.version++
	p.Write(p.release()+"Chart.yaml", fmt.Sprintf("{apiVersion: v2, name: shop, version: %d.0.0}", p.version))
	p.Write(p.release()+"values.yaml", "{given: changeme, synced: changeme}")
	p.Write(p.release()+"release.yaml", "components: [{name: shop, timeout: "+map[bool]string{true: "1m", false: "1s"}[image == "web"]+"}]")
	p.Write(p.release()+"templates/web.yaml", h.Deployment("web", fmt.Sprintf("example.test/%s:%d", image, p.version)))
	for name, data := range templates {
		before := strings.Repeat("{{ $_ := randAlphaNum 16 }}", p.random.IntN(3))
		p.Write(p.release()+"templates/"+name+".yaml", before+"{apiVersion: v1, kind: Secret, metadata: {name: "+name+"}, "+data+"}")
	}
	p.Want(fmt.Sprintf("shop: {version: %d.0.0, namespace: $NS, onFailure: %s, valuesFiles: [../%s], valuesFrom: [{secret: values}]}",
		p.version, []string{"stop", "rollback"}[p.random.IntN(2)], valuesFile))
	p.commit()
}

func (p *player) writeGiven() {
	p.WriteEncrypted(valuesFile, fmt.Sprint("given: given-", p.given), p.recipients[0])
}

func (p *player) give() {
	p.given++
	p.writeGiven()
	p.commit()
}

func (p *player) rotate() {
	slices.Reverse(p.recipients)
	p.Exec("env", "SOPS_AGE_KEY_FILE="+p.keys, "sops", "rotate", "-i", "--add-age", p.recipients[0], "--rm-age", p.recipients[1], valuesFile).Want(0)
	p.commit()
}

func (p *player) emptyFile() {
	p.Write(valuesFile, "")
	p.commit()
	p.awaitRefusal()
	p.writeGiven()
	p.commit()
}

func (p *player) emptyValuesFrom() {
	p.sync("")
	p.awaitRefusal()
	p.sync("synced: from-the-vault")
}

func (p *player) sync(values string) {
	p.Create(`{apiVersion: v1, kind: Secret, metadata: {name: values}, data: {values.yaml: "` + encoded(values) + `"}}`)
}

func (p *player) deleteSecret() {
	names := slices.Sorted(maps.Keys(templates))
	p.Kubectl("delete", "secret", "--ignore-not-found", names[p.random.IntN(len(names))])
}

func (p *player) startAgent() {
	p.agent = p.Start("env", "SOPS_AGE_KEY_FILE="+p.keys, "hopwise", "agent", "--interval=100ms")
}

func (p *player) whileDown(do func()) {
	p.agent.Kill()
	p.Requests() // It returns when the server has answered all that the agent sent.
	p.FreeLease()
	do()
	p.startAgent()
}

func (p *player) await(isRight func(api.InstallationStatus) bool) {
	p.T.Helper()
	p.Eventually(func() error {
		if p.Find(h.Installations, p.State+"/shop") == nil {
			return errors.New("there is no installation yet")
		}
		if s := p.Status("shop"); s.Commit != p.head || !isRight(s) {
			return fmt.Errorf("shop is %s at %s: %s %q", s.Phase, s.Version, s.Message, s.Warnings)
		}
		return nil
	})
}

func (p *player) awaitPhase(phase api.Phase) {
	p.T.Helper()
	p.await(func(s api.InstallationStatus) bool { return s.Phase == phase })
}

func (p *player) awaitRefusal() {
	p.T.Helper()
	p.await(func(s api.InstallationStatus) bool { return strings.Contains(s.Message, "is empty") })
}

// judge wants each Secret to have had one password throughout. That of git may be any that git has given.
func (p *player) judge(seed int) {
	first := map[string]string{"synced": encoded("from-the-vault")}
	var story string
	for _, c := range p.timeline.UpToNow() {
		story += c.Text + "\n"
		if c.Object == nil || templates[c.Name()] == "" {
			continue
		}
		password := h.Field(c.Object, "data.password")
		first[c.Name()] = cmp.Or(first[c.Name()], password)
		isRight := password == first[c.Name()]
		if c.Name() == "given" {
			isRight = strings.HasPrefix(password, encoded("given-"))
		}
		if !isRight || password == "" {
			p.T.Fatalf("the password in %s has become %q, after:\n%s\nto replay it: go test ./test/histories/passwords -seed %d",
				c.Name(), password, strings.Join(strings.Fields(story), " "), seed)
		}
	}
}

func encoded(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
