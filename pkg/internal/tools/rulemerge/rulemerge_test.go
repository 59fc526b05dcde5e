package rulemerge

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/repo/overlay"
)

// merge merges one file. An empty text stands for no file. It also checks that a second merge changes nothing.
func merge(t *testing.T, name, base, mine, theirs string) (string, Result) {
	t.Helper()
	file := "releases/shop/" + name
	files := overlay.New(fstest.MapFS{})
	published := Published{Source: Source{Recipe: "shop"}, Files: map[string][]byte{}, Offered: []version.Version{version.MustParse("1.0.0")}}
	for place, text := range map[string]string{"releases/shop/.upstream/" + name: base, file: mine} {
		if text != "" {
			files.Put(place, []byte(text))
		}
	}
	if theirs != "" {
		published.Files[name] = []byte(theirs)
	}
	result, err := Merge(files, "shop", published)
	if err != nil {
		t.Fatalf("%v, for\n%s\n%s\n%s", err, base, mine, theirs)
	}
	after := overlay.New(files).Apply(result.Edits)
	if again, err := Merge(after, "shop", published); err != nil || len(again.Edits) > 0 {
		t.Errorf("a second merge gives %+v, %v", again, err)
	}
	merged, _ := fs.ReadFile(after, file) // It may be gone.
	return string(merged), result
}

func TestBothSidesEditsAreKept(t *testing.T) {
	const list = "defaultsFor:\n  - {versions: 1.x, notes: a}\n"
	for name, c := range map[string]struct{ file, base, mine, theirs, want, conflict string }{
		"no edit of mine": {base: "a: 1\n", mine: "a: 1\n", theirs: "# New.\na: 2\n", want: "# New.\na: 2\n"},
		"lines that touch": {
			base: "namespace: a\nstops: [1.x]\n", mine: "namespace: b # Ours.\nstops: [1.x]\n", theirs: "namespace: a\n# Why.\nstops: [1.x, 2.x]\n",
			want: "namespace: b # Ours.\n# Why.\nstops: [1.x, 2.x]\n",
		},
		"one list on one line":  {base: "stops: [1.x]\n", mine: "stops: [1.x, 1.5.x] # Ours.\n", theirs: "stops: [1.x, 2.10]\n", want: "stops: [1.x, \"2.10\", 1.5.x] # Ours.\n"},
		"a stop that I removed": {base: "stops: [1.x]\na: 1\n", mine: "a: 1\n", theirs: "stops: [1.x, 2.x]\na: 1\n", want: "a: 1\nstops:\n  - 2.x\n"},
		"both append": {
			base: list, mine: list + "  - {versions: 2.x, notes: b}\n", theirs: list + "  - {versions: 2.x, withdrawn: c}\n",
			want: list + "  - {versions: 2.x, withdrawn: c}\n  - {versions: 2.x, notes: b}\n",
		},
		"a mirror": {
			base: "upstream: {sources: [{url: a, paths: [x]}]}\n", mine: "upstream: {sources: [{url: b, paths: [x]}]}\n",
			theirs: "upstream: {sources: [{url: a, paths: [x, z]}]}\n", want: "upstream: {sources: [{url: b, paths: [x, z]}]}\n",
		},
		"both know more": {
			base: "upstream: {knownUpTo: '1.8'}\n", mine: "upstream: {knownUpTo: '1.9'}\n", theirs: "upstream: {knownUpTo: 1.10}\n", want: "upstream: {knownUpTo: \"1.10\"}\n",
		},
		"Windows":          {base: "a: 1\r\n", mine: "\ufeffa: 1\r\nb: 1\r\n", theirs: "a: 2\n", want: "a: 2\r\nb: 1\r\n"},
		"a setting":        {base: "namespace: a\n", mine: "namespace: b\n", theirs: "namespace: c\n", want: "namespace: b\n", conflict: `namespace: you have your own, and its makers now have "c" false`},
		"a rule":           {base: "maxMinors: 3\n", mine: "maxMinors: 4\n", theirs: "maxMinors: 2\n", want: "maxMinors: 4\n", conflict: "maxMinors: you have your own, and its makers now have 2 true"},
		"arguments":        {base: "values: {paths: [a]}\n", mine: "values: {paths: [a, b]}\n", theirs: "values: {paths: [a, c]}\n", want: "values: {paths: [a, b]}\n", conflict: "values.paths"},
		"removed, changed": {base: "a: 1\nactions: [{name: m, job: a}]\n", mine: "a: 1\n", theirs: "a: 1\nactions: [{name: m, job: b}]\n", want: "a: 1\n", conflict: "actions[m]"},
		"a hidden rule": {
			base: list, mine: list + "  - {versions: '>=2', upgradeFrom: '>=1'}\n", theirs: list + "  - {versions: 3.x, upgradeFrom: '>=2'}\n",
			want: list + "  - {versions: 3.x, upgradeFrom: '>=2'}\n  - {versions: '>=2', upgradeFrom: '>=1'}\n", conflict: "defaultsFor[3.x].upgradeFrom true",
		},
		"a rule that mine hides": {
			base: list, mine: list + "  - {versions: 1.x, upgradeFrom: '>=0.1'}\n", theirs: "defaultsFor:\n  - {versions: 1.x, notes: a, upgradeFrom: '>=0.9'}\n",
			want: "defaultsFor:\n  - {versions: 1.x, notes: a, upgradeFrom: '>=0.9'}\n  - {versions: 1.x, upgradeFrom: '>=0.1'}\n", conflict: "upgradeFrom true",
		},
		"the stop of a release that they lost": {
			base: "stops: [0.5.x, 1.x]\n", mine: "stops: [0.5.x, 1.x]\n", theirs: "stops: [2.x]\n", want: "stops: [2.x, 0.5.x]\n", conflict: "that it is for false",
		},
		"required products": {
			mine: "defaults: {requires: {products: {db: 1.x}}}\n", theirs: "defaultsFor: [{versions: 1.x, requires: {kubernetes: '>=1.30'}}]\n",
			want: "defaultsFor: [{versions: 1.x, requires: {kubernetes: '>=1.30', products: {db: 1.x}}}]\ndefaults: {requires: {products: {db: 1.x}}}\n",
		},
		"a new release.yaml":  {file: "1.0.0/release.yaml", theirs: "withdrawn: bad\n", want: "withdrawn: bad\n"},
		"one that they lost":  {file: "0.9.0/release.yaml", base: "upgradeFrom: 0.8.x\n", mine: "upgradeFrom: 0.8.x\n", want: "upgradeFrom: 0.8.x\n"},
		"a Job":               {file: "jobs/a.yaml", base: "a\nb\nc\n", mine: "x\nb\nc\n", theirs: "a\nb\ny\n", want: "x\nb\ny\n"},
		"the same line of it": {file: "jobs/a.yaml", base: "a\n", mine: "x\n", theirs: "y\n", want: "x\n", conflict: "have changed it true"},
		"a Job that is gone":  {file: "jobs/a.yaml", base: "a\n", mine: "a\r\n"},
	} {
		t.Run(name, func(t *testing.T) {
			if c.file == "" {
				c.file = ProductFile
			}
			got, result := merge(t, c.file, c.base, c.mine, c.theirs)
			var conflicts string
			for _, conflict := range result.Conflicts {
				conflicts += fmt.Sprintf("%s %t\n", conflict, conflict.Risky)
			}
			if got != c.want || !strings.Contains(conflicts, c.conflict) || (c.conflict == "") != (conflicts == "") {
				t.Errorf("got %q, with the conflicts %q", got, conflicts)
			}
		})
	}
}

// Each side adds and removes stops and checks at random, in a file of either layout.
func TestEveryAdditionAndRemovalIsKept(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		base := []string{"1.x", "2.x", "3.x", "4.x"}
		edited := func(mark string) []string {
			items := slices.DeleteFunc(slices.Clone(base), func(string) bool { return random.IntN(4) == 0 })
			for i := range 1 + random.IntN(2) {
				items = slices.Insert(items, random.IntN(len(items)+1), fmt.Sprintf("%s.%d.x", mark, i))
			}
			return items
		}
		inBrackets := random.IntN(2) == 0
		write := func(items []string) string {
			if inBrackets {
				return "stops: [" + strings.Join(items, ", ") + "]\nchecks: [{name: " + strings.Join(items, "}, {name: ") + "}]\n"
			}
			return "stops:\n  - " + strings.Join(items, "\n  - ") + "\nchecks:\n  - name: " + strings.Join(items, "\n  - name: ") + "\n"
		}
		mine := edited("8")
		theirs := edited("9")
		text, result := merge(t, ProductFile, write(base), write(mine), write(theirs))
		merged, err := readRules("merged", []byte(text), nil)
		want := slices.DeleteFunc(slices.Concat(mine, theirs), func(item string) bool {
			return slices.Contains(base, item) && (!slices.Contains(mine, item) || !slices.Contains(theirs, item))
		})
		slices.Sort(want)
		for _, key := range []string{"stops", "checks"} {
			var got []string
			for _, item := range listOf(merged.fields[key]) {
				got = append(got, label(item))
			}
			slices.Sort(got)
			if err != nil || len(result.Conflicts) > 0 || !slices.Equal(got, slices.Compact(slices.Clone(want))) {
				t.Fatalf("%v and %v give %v, %v:\n%s", mine, theirs, result.Conflicts, err, text)
			}
		}
	}
}
