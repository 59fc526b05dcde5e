package route

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// files has each release's release.yaml by its version, and product.yaml under "".
type files map[string]string

func load(t interface{ Fatal(...any) }, given files) *catalog.Product {
	repository := fstest.MapFS{}
	for v, text := range given {
		name := "releases/shop/" + v + "/release.yaml"
		if v == "" {
			name = "releases/shop/product.yaml"
		}
		repository[name] = &fstest.MapFile{Data: []byte(text)}
	}
	p, err := catalog.Open(repository).Product("shop")
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func request(p *catalog.Product, from, to string) Request {
	req := Request{Product: p, To: p.Release(version.MustParse(to))}
	if from != "" {
		req.From = version.MustParse(from)
	}
	return req
}

func versions(hops []Move) string {
	var texts []string
	for _, hop := range hops {
		texts = append(texts, hop.Release.Version.String())
	}
	return strings.Join(texts, " ")
}

const (
	gone    = "withdrawn: loses orders\n"
	migrate = "actions: [{name: migrate, job: job.yaml}]\n"
)

func TestFind(t *testing.T) {
	for name, c := range map[string]struct {
		files                  files
		from, to, want, reason string
	}{
		"one jump":                  {files{"1.5.0": "", "2.0.0": ""}, "1.0.0", "2.0.0", "2.0.0", "the target"},
		"there already":             {files{"2.0.0": gone}, "2.0.0", "2.0.0", "", ""},
		"first install":             {files{"": "everyMinor: true", "2.0.0": "upgradeFrom: 1.x"}, "", "2.0.0", "2.0.0", "first install"},
		"longest jump is dead end":  {files{"1.1.0": "", "1.2.0": "", "2.0.0": "upgradeFrom: 1.1.x"}, "1.0.0", "2.0.0", "1.1.0 2.0.0", "2.0.0 takes upgrades from 1.1.x (releases/shop/2.0.0/release.yaml:1)"},
		"highest patch withdrawn":   {files{"": "stops: [1.4.x]", "1.4.0": "", "1.4.1": "", "1.4.2": gone, "2.0.0": ""}, "1.0.0", "2.0.0", "1.4.1 2.0.0", "upgrades must stop in 1.4.x (releases/shop/product.yaml:1)"},
		"leaving a withdrawn stop":  {files{"": "stops: [1.4.x]", "1.4.0": gone, "1.4.1": "", "2.0.0": ""}, "1.4.0", "2.0.0", "2.0.0", "the target"},
		"every minor":               {files{"": "everyMinor: true", "1.1.0": "", "1.1.1": "", "1.2.0-rc.1": "", "2.0.0": "", "2.1.0": ""}, "1.0.0", "2.1.0", "1.1.1 2.0.0 2.1.0", "1.1 may not be skipped (everyMinor)"},
		"two minors":                {files{"": "maxMinors: 2", "1.1.0": "", "1.2.0": "", "1.3.0": "", "2.0.0": "", "2.1.0": ""}, "1.0.0", "2.1.0", "1.2.0 2.0.0 2.1.0", "2.0 is too many minor versions above 1.0 (maxMinors: 2)"},
		"every major":               {files{"": "everyMajor: true", "2.0.0": "", "2.4.0": "", "3.1.0": ""}, "1.0.0", "3.1.0", "2.4.0 3.1.0", "2.x may not be skipped (everyMajor)"},
		"migration":                 {files{"2.0.0": migrate, "2.1.0": "", "3.0.0": ""}, "1.0.0", "3.0.0", "2.0.0 3.0.0", "2.0.0 has the action migrate (releases/shop/2.0.0/release.yaml:1), which 3.0.0 does not run from 1.0.0"},
		"migration carried forward": {files{"2.0.0": migrate + gone, "2.0.1": migrate, "3.0.0": ""}, "1.0.0", "3.0.0", "2.0.1 3.0.0", "2.0.0 has the action"},
		"prerelease's migration":    {files{"2.0.0-rc.1": migrate, "2.0.0": ""}, "1.0.0", "2.0.0", "2.0.0", "the target"},
		"installed prerelease":      {files{"2.0.0": "upgradeFrom: '>=1.4'"}, "1.5.0-eks-1", "2.0.0", "2.0.0", "the target"},
		"prerelease as a stop":      {files{"": "stops: [2.0.0-rc.1]", "2.0.0-rc.1": "", "2.0.0": ""}, "1.0.0", "2.0.0", "2.0.0-rc.1 2.0.0", "upgrades must stop"},
		"builds":                    {files{"1.0.0+k3s2": migrate, "1.0.0+k3s10": ""}, "1.0.0+k3s1", "1.0.0+k3s10", "1.0.0+k3s2 1.0.0+k3s10", "1.0.0+k3s2 has"},
		"downgrade":                 {files{"": "stops: [2.0.5]", "2.0.0": "", "2.1.0": "downgradeTo: ~2.0"}, "2.1.0", "2.0.0", "2.0.0", "a downgrade"},
	} {
		hops, err := Find(request(load(t, c.files), c.from, c.to))
		if err != nil || versions(hops) != c.want || (len(hops) > 0 && !strings.HasPrefix(hops[0].Reason, c.reason)) {
			t.Errorf("%s: got %s, %+v, %v", name, versions(hops), hops, err)
		}
	}
}

func TestNoPathReads(t *testing.T) {
	p := load(t, files{"1.0.0": "", "1.4.2": "", "1.5.0": gone, "2.0.0": "\n\nupgradeFrom: '>=1.5.0'", "3.0.0": "upgradeFrom: 2.x"})
	const want = `shop: no path from 1.0.0 to 3.0.0
  1.0.0 can go as far as 1.4.2
  2.0.0 takes upgrades from >=1.5.0 (releases/shop/2.0.0/release.yaml:3), and 1.5.0 is withdrawn: loses orders
  add a release in >=1.5.0 <2.0.0, or widen upgradeFrom`
	if _, err := Find(request(p, "1.0.0", "3.0.0")); err == nil || err.Error() != want {
		t.Errorf("got %v", err)
	}
}

func TestRefusals(t *testing.T) {
	for name, c := range map[string]struct {
		files          files
		from, to, want string
	}{
		"whole stop withdrawn": {files{"": "stops: [1.4.x]", "1.4.0": gone, "2.0.0": ""}, "1.0.0", "2.0.0", "1.4.0 is withdrawn: loses orders"},
		"stop with no release": {files{"": "stops: [1.4.x]", "2.0.0": ""}, "1.0.0", "2.0.0", "add a release in 1.4.x"},
		"missing minor":        {files{"": "everyMinor: true", "1.31.0": ""}, "1.29.0", "1.31.0", "1.30 may not be skipped"},
		"missing first minor":  {files{"": "everyMinor: true", "2.1.0": ""}, "1.29.0", "2.1.0", "2.0 may not be skipped"},
		"minors too far apart": {files{"": "maxMinors: 2", "1.2.0": gone, "1.3.0": ""}, "1.0.0", "1.3.0", "(maxMinors: 2), and 1.2.0 is withdrawn"},
		"missing major":        {files{"": "everyMajor: true", "3.0.0": ""}, "1.9.0", "3.0.0", "add a release in 2.x"},
		"migration withdrawn":  {files{"2.0.0": migrate + gone, "3.0.0": ""}, "1.0.0", "3.0.0", "copy the action migrate to 3.0.0"},
		"migration narrowed":   {files{"2.0.0": migrate + gone, "3.0.0": "actions: [{name: migrate, from: 2.x, job: j}]"}, "1.0.0", "3.0.0", "widen the from"},
		"only a prerelease":    {files{"": "stops: [1.4.x]", "1.4.1-rc.1": "", "2.0.0": ""}, "1.0.0", "2.0.0", "1.4.1-rc.1 is a prerelease"},
		"withdrawn target":     {files{"2.0.0": gone}, "", "2.0.0", "2.0.0 is withdrawn: loses orders"},
	} {
		if _, err := Find(request(load(t, c.files), c.from, c.to)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestDowngrades(t *testing.T) {
	const free, approval = "is free", "needs an approval"
	const once = "actions: [{name: migrate, from: '<1.0.0', job: j}]"
	job := api.Release{Actions: []api.Action{{Name: "migrate", Job: "j"}}}
	// Each goes from 3.0.0 to 1.0.0.
	for name, c := range map[string]struct {
		files    files
		recorded api.Release
		want     string
	}{
		"covered":                      {files: files{"3.0.0": "downgradeTo: 1.x\n" + migrate}, want: free},
		"no downgradeTo":               {files: files{"3.0.0": ""}, want: approval},
		"too far":                      {files: files{"3.0.0": "downgradeTo: 2.x"}, want: approval},
		"none":                         {files: files{"3.0.0": "downgradeTo: none"}, want: "3.0.0 allows no downgrade"},
		"none on the way":              {files: files{"2.0.0": "downgradeTo: none", "3.0.0": ""}, want: "2.0.0 allows no downgrade"},
		"a migration":                  {files: files{"3.0.0": migrate}, want: "3.0.0 has the action migrate"},
		"a migration on the way":       {files: files{"2.0.0": migrate, "3.0.0": ""}, want: "2.0.0 has the action migrate"},
		"one that may be undone":       {files: files{"2.0.0": "downgradeTo: 1.x\n" + migrate, "3.0.0": ""}, want: approval},
		"one for older data":           {files: files{"3.0.0": once}, want: approval},
		"the catalog beats the record": {files: files{"3.0.0": ""}, recorded: api.Release{DowngradeTo: "1.x"}, want: approval},
		"no folder":                    {files: files{}, want: approval},
		"no folder, and a record":      {files: files{}, recorded: api.Release{DowngradeTo: "1.x"}, want: free},
		"no folder, and a migration":   {files: files{}, recorded: job, want: "restore the folder of 3.0.0"},
		"no folder, and defaults":      {files: files{"": "defaultsFor: [{versions: 3.x, downgradeTo: '*'}]"}, recorded: job, want: free},
		"the record beats defaults": {
			files: files{"": "defaults: {downgradeTo: '*'}"}, recorded: api.Release{DowngradeTo: "none"}, want: "allows no downgrade",
		},
	} {
		c.files["1.0.0"] = ""
		req := request(load(t, c.files), "3.0.0", "1.0.0")
		req.Recorded = c.recorded
		moves, err := Find(req)
		got := fmt.Sprint(err)
		if err == nil {
			got = map[bool]string{false: free, true: approval}[moves[0].NeedsApproval]
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestARefusedDowngradeNamesTheWayInSeveralCommits(t *testing.T) {
	const toFirst = "downgradeTo: 1.x\n"
	for name, c := range map[string]struct {
		files files
		want  string
	}{
		"two hops":          {files{"2.0.0": toFirst}, "2.0.0, then 1.0.0"},
		"the highest patch": {files{"2.0.0": toFirst, "2.0.1": toFirst, "2.0.2": toFirst + gone}, "2.0.1, then 1.0.0"},
		"three hops":        {files{"1.5.0": toFirst, "2.0.0": "downgradeTo: 1.5.x"}, "2.0.0, then 1.5.0, then 1.0.0"},
		"a hop has no way":  {files{"2.0.0": migrate}, ""},
	} {
		c.files["1.0.0"] = ""
		c.files["3.0.0"] = "downgradeTo: 2.x\n" + migrate
		_, err := Find(request(load(t, c.files), "3.0.0", "1.0.0"))
		_, way, _ := strings.Cut(fmt.Sprint(err), "one commit for each hop, and let each finish: ")
		if way, _, _ = strings.Cut(way, ";"); err == nil || way != c.want {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAFailedTestGivesTheReason(t *testing.T) {
	req := request(load(t, files{"0.8.1": "", "1.1.0": "", "1.2.1": "", "1.3.0": ""}), "0.6.2", "1.3.0")
	var tried []string
	req.Test = func(from, to version.Version) error {
		tried = append(tried, fmt.Sprint(from, ">", to))
		if from == req.From && to.Compare(version.MustParse("1.2.0")) > 0 {
			return errors.New(to.String() + " drops v1alpha2")
		}
		return nil
	}
	hops, err := Find(req)
	if err != nil || versions(hops) != "1.1.0 1.3.0" || hops[0].Reason != "1.3.0 drops v1alpha2" {
		t.Errorf("got %+v, %v", hops, err)
	}
	if got := strings.Join(tried, " "); got != "0.6.2>1.3.0 0.6.2>1.2.1 0.6.2>1.1.0 1.1.0>1.3.0" {
		t.Errorf("tried %s", got)
	}
}
