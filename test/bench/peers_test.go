package bench

import (
	"testing"
)

// sideBySide runs a measurement for each link and tool. The runs are interleaved, so that a slow spell of the machine is no one tool's.
func sideBySide(b *testing.B, measure func(b *testing.B, link string, t tool)) {
	each(b, func(b *testing.B) {
		for _, link := range []string{Loopback, Distant} {
			for _, t := range tools {
				b.Run(link+"/"+t.name, func(b *testing.B) { measure(b, link, t) })
			}
		}
	})
}

func (a *arena) reachBy(link string) {
	if link == Distant {
		a.kubeconfig = distant(a.World)
	}
}

// lifecycle installs apps, changes a tenth of them, and changes nothing.
func (a *arena) lifecycle(record func(job string, s Sample)) {
	record(Install, a.move(appsVersion(0)))
	record(Change, a.move(appsVersion(1)))
	if s := a.move(appsVersion(1)); s.Seconds > 0 { // The floor has nothing to do.
		record(NoChange, s)
	}
}

func BenchmarkApps(b *testing.B) {
	p := apps(1000, 2)
	sideBySide(b, func(b *testing.B, link string, t tool) {
		a := newArena(b, t, p)
		a.reachBy(link)
		a.lifecycle(func(job string, s Sample) {
			s.Job = job
			s.Setting = link
			record(b, s)
		})
	})
}

func BenchmarkPrometheus(b *testing.B) { upgrade(b, Prometheus, prometheus(b), prometheusVersions...) }

func BenchmarkRook(b *testing.B) {
	upgrade(b, Rook, upstream(b, "rook", "rook-ceph"), "1.18.11", "1.19.10", "1.20.6")
}

// upgrade installs the first version, and times the way through the others.
func upgrade(b *testing.B, job string, p product, versions ...string) {
	sideBySide(b, func(b *testing.B, link string, t tool) {
		a := newArena(b, t, p)
		a.install(versions[0])
		a.reachBy(link)
		s := a.move(versions[1:]...)
		s.Job = job
		s.Setting = link
		record(b, s)
	})
}
