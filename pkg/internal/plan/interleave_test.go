package plan

import (
	"fmt"
	"strings"
	"testing"

	"hopwise.dev/hopwise/pkg/internal/model/version"
)

// member reads stages such as "1.0.0 db=1.x", and "-" for not installed.
func member(name string, stages ...string) Member {
	m := Member{Name: name, Product: name}
	for _, text := range stages {
		m.Stages = append(m.Stages, stage(text))
	}
	return m
}

func stage(text string) Stage {
	if text == "-" {
		return Stage{}
	}
	words := strings.Fields(text)
	requires := map[string]string{}
	for _, word := range words[1:] {
		product, wanted, _ := strings.Cut(word, "=")
		requires[product] = wanted
	}
	return newStage(version.MustParse(words[0]), requires)
}

func TestTurn(t *testing.T) {
	moving := member("db", "1.0.0", "2.0.0")
	skipping := member("db", "1.0.0", "3.0.0")
	renamed := member("eu-db", "1.0.0")
	moving.Moving = true
	skipping.Skipped = []Stage{stage("1.5.0"), stage("2.0.0")}
	renamed.Product = "db"
	for name, c := range map[string]struct {
		members    []Member
		wait, fail string
	}{
		"alone":                        {members: []Member{member("shop", "1.0.0", "2.0.0")}},
		"by the product's name":        {members: []Member{member("shop", "-", "1.0.0 db=1.x"), renamed}},
		"for a first install":          {members: []Member{member("shop", "-", "1.0.0 db=1.x"), member("db", "-", "1.0.0")}, wait: "it is not installed"},
		"one in mid-hop counts twice":  {members: []Member{member("shop", "1.0.0", "2.0.0 db=2.x"), moving}, wait: "db is at 1.0.0"},
		"it would break another":       {members: []Member{member("db", "1.0.0", "2.0.0"), member("shop", "1.0.0 db=1.x", "2.0.0 db=<3")}, wait: "2.0.0 would break"},
		"it would strand another":      {members: []Member{member("db", "1.0.0", "2.0.0"), member("shop", "1.0.0", "2.0.0 db=1.x", "3.0.0")}, wait: "shop goes to 2.0.0 first"},
		"what is broken already":       {members: []Member{member("db", "2.0.0", "3.0.0"), member("shop", "1.0.0 db=1.x")}},
		"another's hopeless wish":      {members: []Member{member("db", "1.0.0", "2.0.0"), member("shop", "1.0.0", "2.0.0 db=9.x")}},
		"a later hop can never follow": {members: []Member{member("db", "1.0.0", "1.1.0", "2.0.0"), member("shop", "1.0.0 db=1.x")}, fail: "2.0.0 would break"},
		"a stop is missing": {
			members: []Member{skipping, member("shop", "1.0.0 db=<3", "2.0.0 db=>=2")}, fail: `add "2.0.0" to stops in releases/db/product.yaml`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			wait, err := Turn(c.members, c.members[0].Name)
			if (wait == "") != (c.wait == "") || !strings.Contains(wait, c.wait) || (err == nil) != (c.fail == "") || !strings.Contains(fmt.Sprint(err), c.fail) {
				t.Errorf("got %q and %v, want %q and %q", wait, err, c.wait, c.fail)
			}
		})
	}
}

func TestTurnAmongManyProducts(t *testing.T) {
	members := []Member{member("db", "1.0.0", "2.0.0")}
	for i := range 40 {
		members = append(members, member(fmt.Sprint("app", i), "1.0.0 db=1.x", "2.0.0 db=<3", "3.0.0 db=2.x"))
	}
	if wait, err := Turn(members, "db"); err != nil || !strings.Contains(wait, "would break") {
		t.Errorf("db got %q and %v", wait, err)
	}
	if wait, err := Turn(members, "app7"); err != nil || wait != "" {
		t.Errorf("app7 got %q and %v", wait, err)
	}
}
