package lint

import (
	"fmt"
	"maps"
	"strings"
	"testing"
)

func TestPromotions(t *testing.T) {
	type files = map[string]string
	const (
		shop      = "products: {shop: {version: 1.0.0}}\n"
		key       = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIApKRDM0Gglh0OI1X82KqAsXkjcj+iE5uWXwpmMTm3j4"
		reports   = "reports: {repo: 'https://git.invalid/status.git', publicKey: '" + key + "'}\n"
		follows   = "promotion: {from: dev.yaml}\n"
		dev, prod = "clusters/dev.yaml", "clusters/prod.yaml"
	)
	for name, c := range map[string]struct {
		files files
		want  []string
	}{
		"sound":                {nil, nil},
		"a circle":             {files{dev: "promotion: {from: prod.yaml}\n" + shop + reports}, []string{"circle: clusters/dev.yaml from clusters/prod.yaml from", "circle"}},
		"itself":               {files{prod: "promotion: {from: prod.yaml}\n" + shop}, []string{"error promotion goes in a circle"}},
		"no such file":         {files{prod: "promotion: {from: deb.yaml}\n" + shop}, []string{"no file clusters/deb.yaml"}},
		"bad fields":           {files{prod: "promotion: {from: dev.yaml, soak: 2d, maxSilent: -1}\n" + shop}, []string{"below zero", "not a length of time"}},
		"a typo":               {files{prod: "promotion: {from: dev.yaml, soke: 2h}\n" + shop}, []string{"soke"}},
		"no early cluster":     {files{"clusters/_a.yaml": shop, prod: "promotion: {from: _a.yaml}\n" + shop}, []string{"error promotion can never fire: no cluster extends"}},
		"no reports":           {files{dev: shop}, []string{"1 of the 1 early clusters have no reports"}},
		"one is silent":        {files{"clusters/qa.yaml": "{extends: dev.yaml, reports: null}"}, []string{"such as qa"}},
		"which is allowed":     {files{"clusters/qa.yaml": "{extends: dev.yaml, reports: null}", prod: "promotion: {from: dev.yaml, maxSilent: 1}\n" + shop}, nil},
		"no key":               {files{dev: shop + "reports: {repo: 'https://git.invalid/s.git'}"}, []string{"warning promote counts no report from dev"}},
		"a shared key":         {files{"clusters/qa.yaml": "extends: dev.yaml"}, []string{"the same publicKey as dev"}},
		"bad paths":            {files{prod: "promotion: {from: dev.yaml, keep: [replicas, 'values.a[0]']}\n" + shop}, []string{`no field "replicas"`, "names no key"}},
		"a path that none has": {files{prod: "promotion: {from: dev.yaml, keep: [values.replica]}\n" + shop}, []string{"keep has values.replica, which no"}},
		"a range":              {files{prod: follows + "products: {shop: {version: 1.x}}"}, []string{"no version that it could raise", "warning shop is never promoted"}},
		"inherited":            {files{prod: follows + "extends: dev.yaml"}, []string{"inherits this version", "no version that it could raise"}},
		"not run early":        {files{dev: reports + "products: {}"}, []string{"never fire", "no early cluster that reports has shop"}},
	} {
		all := files{dev: shop + reports, prod: follows + shop}
		maps.Copy(all, c.files)
		got := run(t, all).Findings
		for i, f := range got {
			if len(got) != len(c.want) || !strings.Contains(fmt.Sprint(f.Severity, " ", f.Message), c.want[i]) || f.Line == 0 || f.Remedy == "" {
				t.Errorf("%s: got %v, want %q", name, got, c.want)
				break
			}
		}
		if len(got) == 0 && len(c.want) > 0 {
			t.Errorf("%s: nothing is found", name)
		}
	}
}
