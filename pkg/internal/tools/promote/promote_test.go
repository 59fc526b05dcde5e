package promote

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestDecisions(t *testing.T) {
	type m = map[string]string
	const soaked = "0 Ready 2 2 2:49 1>2"
	both := func(report string) m { return m{"a": report, "b": report} }
	for name, c := range map[string]struct {
		fleet
		want, says string
	}{
		"soaked":                         {fleet{2, 1, 0, both(soaked), nil}, "promoted 2.0.0", "which has soaked on 2 clusters"},
		"nothing pending":                {fleet{2, 2, 0, both(soaked), nil}, "current ", "nothing is pending"},
		"never lower":                    {fleet{2, 3, 0, both(soaked), nil}, "current ", ""},
		"the previous one's health":      {fleet{2, 1, 0, both("0 Ready 1 1 1:900"), nil}, "waiting 2.0.0", "has not been Ready at 2.0.0"},
		"the previous one's soak":        {fleet{2, 1, 0, both("0 Ready 2 2 1:900-1 2:1"), nil}, "waiting 2.0.0", "after 2026-03-11T23:00:00Z"},
		"the slowest sets the time":      {fleet{2, 1, 0, m{"a": "0 Ready 2 2 2:40", "b": "0 Ready 2 2 2:24"}, nil}, "waiting 2.0.0", "after 2026-03-11T00:00:00Z"},
		"only up to the report":          {fleet{2, 1, 0, both("0.9 Ready 2 2 2:48.5"), nil}, "waiting 2.0.0", "soaks"},
		"the early stage has moved on":   {fleet{3, 1, 0, both("0 Ready 3 3 2:60-2 3:1"), nil}, "promoted 2.0.0", ""},
		"and waits for its window":       {fleet{3, 1, 0, both("0 Waiting 2 3 2:49"), nil}, "promoted 2.0.0", ""},
		"and has failed there":           {fleet{3, 1, 0, both("0 Failed 2 3 2:60-2"), nil}, "promoted 2.0.0", "Failed on 3.0.0"},
		"frequent bumps":                 {fleet{6, 1, 0, both("0 Ready 6 6 2:200-150 3:150-100 4:9-5 5:5-1 6:1"), nil}, "promoted 3.0.0", ""},
		"one is further than another":    {fleet{3, 1, 0, m{"a": "0 Ready 3 3 2:99-50 3:50", "b": "0 Ready 3 3 2:99-9 3:9"}, nil}, "promoted 2.0.0", ""},
		"two short spans":                {fleet{2, 1, 0, both("0 Ready 2 2 2:61-31 2:30"), nil}, "waiting 2.0.0", "after 2026-03-10T18:00:00Z"},
		"unhealthy afterwards":           {fleet{3, 1, 0, both("0 Ready 3 3 2:99-9! 3:1"), nil}, "waiting 3.0.0", ""},
		"other files":                    {fleet{2, 1, 0, both("0 Ready 2 2 2:99*"), nil}, "waiting 2.0.0", "with other files"},
		"a key that nobody accepted":     {fleet{2, 1, 0, m{"a": soaked, "b": soaked + " untrusted"}, nil}, "waiting 2.0.0", "hopwise trust b"},
		"a clock that was not set":       {fleet{2, 1, 0, both("0 Ready 2 2 2:490000"), nil}, "waiting 2.0.0", "its soak began in 1970"},
		"on its way down":                {fleet{2, 1, 0, both("0 Waiting 2 1 2:99"), nil}, "waiting 2.0.0", ""},
		"not looked at":                  {fleet{2, 1, 0, both(soaked + " unchecked"), nil}, "waiting 2.0.0", "without a look at shop"},
		"taken back in git":              {fleet{1, 1, 0, both("0 Ready 1 1 2:99-9 1:9"), nil}, "current ", ""},
		"silent":                         {fleet{2, 1, 0, m{"a": soaked}, nil}, "waiting 2.0.0", "{b it has not reported"},
		"stale":                          {fleet{2, 1, 0, m{"a": soaked, "b": "2 Ready 2 2 2:99"}, nil}, "waiting 2.0.0", "counted for 1h"},
		"silent, and allowed":            {fleet{2, 1, 1, m{"a": soaked}, nil}, "promoted 2.0.0", "{b it has not reported"},
		"all silent":                     {fleet{2, 1, 2, nil, nil}, "waiting 2.0.0", "{a it has not reported"},
		"failed":                         {fleet{2, 1, 1, m{"a": soaked, "b": "0 Failed 1 2"}, nil}, "failed 2.0.0", "{b shop is Failed on 2.0.0"},
		"refused":                        {fleet{2, 1, 0, both("0 Blocked 1 2"), nil}, "failed 2.0.0", "Blocked"},
		"refused what is promoted":       {fleet{2, 2, 0, both("0 Blocked 2 2"), nil}, "current ", ""},
		"failed on what is promoted":     {fleet{2, 2, 0, m{"a": soaked, "b": "0 Degraded 2 2"}, nil}, "failed ", "paused: true"},
		"a hop that none took":           {fleet{3, 2, 0, m{"a": "0 Ready 3 3 3:49 2>3", "b": "0 Ready 3 3 3:49", "prod": "0 Waiting 1 2"}, nil}, "promoted 3.0.0", "[1.0.0 to 3.0.0]"},
		"a later cluster that is pinned": {fleet{2, 1, 0, both(soaked), m{"clusters/prod.yaml": "{extends: ../streams/stable.yaml, products: {shop: {version: 1.0.0}}}"}}, "promoted 2.0.0", "such as clusters/prod.yaml:1"},
		"a laggard with no path":         {fleet{4, 3, 0, m{"a": "0 Ready 4 4 4:49", "b": "0 Ready 4 4 4:49", "prod": "0 Waiting 1 3"}, m{"releases/shop/product.yaml": "stops: [2.5.x]"}}, "promoted 4.0.0", "such as prod, will be blocked"},
		"no path":                        {fleet{2, 1, 0, both(soaked), m{"releases/shop/2.0.0/release.yaml": "upgradeFrom: '>=1.5'"}}, "failed 2.0.0", "no path"},
		"withdrawn":                      {fleet{2, 1, 0, both(soaked), m{"releases/shop/2.0.0/release.yaml": "withdrawn: bad"}}, "current ", "withdrawn"},
		"one lacks the product":          {fleet{2, 1, 0, m{"a": soaked}, m{"clusters/b.yaml": "{extends: ../streams/early.yaml, products: {shop: null}}"}}, "promoted 2.0.0", ""},
		"one is pinned":                  {fleet{2, 1, 0, m{"a": soaked, "b": "0 Ready 1 1"}, m{"clusters/b.yaml": "{extends: ../streams/early.yaml, products: {shop: {version: 1.0.0}}}"}}, "waiting 2.0.0", "asks for 1.0.0"},
		"the early stream floats":        {fleet{0, 1, 0, both(soaked), m{"streams/early.yaml": "products: {shop: {version: 2.x}}"}}, "promoted 2.0.0", ""},
		"the later stream floats":        {fleet{2, 0, 0, both(soaked), m{"streams/stable.yaml": "{promotion: {from: early.yaml}, products: {shop: {version: 1.x}}}"}}, "skipped ", ""},
		"it extends the early one":       {fleet{2, 0, 0, both(soaked), m{"streams/stable.yaml": "{extends: early.yaml, promotion: {from: early.yaml}, products: {shop: {version: 1.0.0}}}"}}, "promoted 2.0.0", ""},
	} {
		d, edited := c.decide(t)
		if got := string(d.State) + " " + d.To; got != c.want || !strings.Contains(fmt.Sprint(d), c.says) {
			t.Errorf("%s: got %v, want %q with %q", name, d, c.want, c.says)
		}
		if (d.State == Promoted) != strings.Contains(edited, "version: "+d.To+"}") || (c.files == nil && edited != "" && !strings.HasSuffix(edited, "# kept\n")) {
			t.Errorf("%s: the file is %q", name, edited)
		}
	}
}

func TestTheHighestSoakedReleaseIsPromotedAndNoOther(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := fleet{early: 6, stable: rapid.IntRange(1, 6).Draw(t, "stable"), maxSilent: rapid.IntRange(0, 2).Draw(t, "maxSilent"), reports: map[string]string{}}
		soakedOn := map[int]int{}
		for _, cluster := range []string{"a", "b"} {
			if rapid.IntRange(0, 4).Draw(t, "silent") == 0 {
				continue
			}
			f.reports[cluster] = "0 Upgrading 5 6"
			for v := 1; v <= 5; v++ {
				hours := rapid.IntRange(46, 52).Draw(t, "hours")
				flaw := rapid.SampledFrom([]string{"", "", "", "!", "*"}).Draw(t, "flaw")
				f.reports[cluster] += fmt.Sprintf(" %d:%d-%d%s", v, 700-100*v, 700-100*v-hours, flaw)
				if hours >= 48 && flaw == "" {
					soakedOn[v]++
				}
			}
		}
		want := ""
		for v := f.stable + 1; v <= 5 && 2-len(f.reports) <= f.maxSilent; v++ {
			if soakedOn[v] > 0 && soakedOn[v] == len(f.reports) {
				want = fmt.Sprint(v, ".0.0")
			}
		}
		switch d, _ := f.decide(t); {
		case want != "" && (d.State != Promoted || d.To != want):
			t.Fatalf("got %v, want %s", d, want)
		case want == "" && f.stable < 6 && (d.State != Waiting || len(d.Clusters) == 0):
			t.Fatalf("it is to wait, and say for whom: %v", d)
		case f.stable == 6 && d.State != Current:
			t.Fatalf("got %v", d)
		}
	})
}
