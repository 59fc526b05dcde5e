package output

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/tools/review"
	"hopwise.dev/hopwise/pkg/internal/tools/review/hazard"
)

func TestTextStaysText(t *testing.T) {
	for text, want := range map[string]string{
		"plain, 1.2.3: as-is": "plain, 1.2.3: as-is",
		"<b>*x*</b> [a](b)":   `\<b\>\*x\*\</b\> \[a\](b)`,
		"@team #1":            `@&#8203;team \#&#8203;1`,
		"a\n- b\n1. c":        `a<br>\- b<br>1\. c`,
		"https://example.com": `https\:\//example.com`,
		"/close":              `\/close`,
		"\x1b[2J &amp;":       `\\x1b\[2J \&amp;`,
	} {
		if got := Prose(text); got != want {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
	if got := fenced("diff", " ```\n"); got != "````diff\n ```\n````\n" {
		t.Errorf("a fence is closed early: %q", got)
	}
	const hostile = "</code>\x1b[2J\n\n# x"
	r := &review.Review{Groups: []*review.Group{{
		Clusters: []string{hostile}, Name: "a", Hazards: []hazard.Hazard{{Message: hostile}},
		Hops: []review.HopChanges{{Notes: hostile, Steps: []string{hostile}, Added: []review.Object{{ID: object.ID{Name: hostile}}}}},
	}}}
	if comment := Markdown(r); strings.Contains(comment+Text(r), "\x1b") || strings.Contains(comment, "\n# x") || strings.Count(comment, "</code>") != 1 {
		t.Error(comment)
	}
}

func TestWhatIsCutFirst(t *testing.T) {
	for _, c := range []struct {
		groups, objects, hazards int
		want                     string
	}{
		{1, 2, 2, ""},
		{1, 100, 100, `: \d+ diffs\.`},
		{1, 5000, 100, `: \d+ objects, 5000 diffs\.`},
		{1, 1, 5000, `: \d+ hazards, 1 group, 1 hop, 1 object, 1 diff\.`},
		{2000, 1, 1, `: \d+ hazards, 2000 groups`},
	} {
		r := &review.Review{}
		for range c.groups {
			g := &review.Group{Clusters: []string{"a"}, Name: "shop", Hops: []review.HopChanges{{}}}
			for i := range c.objects {
				g.Hops[0].Changed = append(g.Hops[0].Changed, review.Object{ID: object.ID{Name: fmt.Sprint(i)}, Diff: strings.Repeat("+é\n", 500)})
			}
			for i := range c.hazards {
				g.Hazards = append(g.Hazards, hazard.Warning(hazard.Restart, "Deployment %d restarts its pods", i))
			}
			r.Groups = append(r.Groups, g)
		}
		r.Groups = append(r.Groups, &review.Group{Hazards: []hazard.Hazard{hazard.Refusal(hazard.Broken, "the last")}})
		comment := Markdown(r)
		_, note, _ := strings.Cut(comment, "Cut to fit a comment")
		if !regexp.MustCompile("^"+c.want).MatchString(note) || (c.want == "" && note != "") {
			t.Errorf("%v: the note is %q", c, note)
		}
		if len(comment) > CommentLimit || !strings.Contains(comment, "the last") || strings.Count(comment, "<details>") != strings.Count(comment, "</details>") {
			t.Errorf("%v: %d bytes, a refusal that is cut, or a fold left open", c, len(comment))
		}
	}
}
