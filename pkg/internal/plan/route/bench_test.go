package route

import (
	"errors"
	"fmt"
	"testing"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

func BenchmarkFindAmong2000(b *testing.B) {
	const count = 2000
	shared := []api.Action{{Name: "a", Job: "j", From: "<9"}, {Name: "b", Job: "j", From: ">=1"}, {Name: "c", Job: "j"}}
	for name, change := range map[string]func(i int, r *catalog.Release, req *Request){
		"everyMinor": func(_ int, r *catalog.Release, _ *Request) { r.Product.MaxMinors = 1 },
		"an action each": func(i int, r *catalog.Release, _ *Request) {
			r.Spec.Actions = append(shared, api.Action{Name: fmt.Sprint("m", i), Job: "j", From: "<" + r.Version.String()})
		},
		"no path": func(i int, r *catalog.Release, _ *Request) {
			r.Spec.Actions = shared
			r.Spec.UpgradeFrom = fmt.Sprintf(">=%d", 1+i/count)
		},
		"failing tests": func(_ int, _ *catalog.Release, req *Request) {
			req.Test = func(from, to version.Version) error {
				if from.Minor() == 0 && to.Minor() > 1 {
					return errors.New("stored")
				}
				return nil
			}
		},
	} {
		req := Request{Product: &catalog.Product{Name: "shop"}, From: version.MustParse("1.0.0")}
		for i := 1; i <= count; i++ {
			req.To = &catalog.Release{Product: req.Product, Version: version.MustParse(fmt.Sprintf("1.%d.0", i))}
			req.Product.Releases = append(req.Product.Releases, req.To)
			change(i, req.To, &req)
		}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := Find(req); (err != nil) != (name == "no path") {
					b.Fatal(err)
				}
			}
		})
	}
}
