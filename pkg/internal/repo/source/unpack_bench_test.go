package source

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"runtime"
	"runtime/metrics"
	"strings"
	"testing"
	"time"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/storage/filesystem"

	"hopwise.dev/hopwise/test/gitserver"
)

// BenchmarkUnpack compares the peak of the heap with that of go-git's storage on disk. The
// commit has 200 releases, each with 1 MB of nearly the same manifests, and one file of 100 MB.
func BenchmarkUnpack(b *testing.B) {
	pack := largePack(b)
	ours := peakHeap(b, func() error {
		fetched, err := unpack(bytes.NewReader(pack), false)
		if err != nil {
			return err
		}
		return fetched.close()
	})
	theirs := peakHeap(b, func() error {
		storage := filesystem.NewStorage(osfs.New(b.TempDir()), cache.NewObjectLRUDefault())
		return errors.Join(packfile.UpdateObjectStorage(storage, io.NopCloser(bytes.NewReader(pack))), storage.Close())
	})
	b.ReportMetric(ours/1e6, "MB-ours")
	b.ReportMetric(theirs/1e6, "MB-go-git")
}

func largePack(b *testing.B) []byte {
	var manifests strings.Builder
	for i := range 40_000 {
		fmt.Fprintf(&manifests, "field%d: some value\n", i)
	}
	files := content{"dump.sql": strings.Repeat(manifests.String(), 100e6/manifests.Len())}
	for i := range 200 {
		files[fmt.Sprintf("releases/shop/1.%d.0/all.yaml", i)] = fmt.Sprintf("version: %d\n%s", i, &manifests)
	}
	repo := gitserver.New(b)
	repo.Commit(files)
	git := exec.CommandContext(b.Context(), "git", "-C", repo.Dir, "pack-objects", "--all", "--stdout", "--delta-base-offset")
	pack, err := git.Output()
	if err != nil {
		b.Fatal(err)
	}
	return pack
}

// peakHeap returns how many bytes the heap grows by, at most, while work runs.
func peakHeap(b *testing.B, work func() error) (peak float64) {
	heap := func() float64 {
		sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
		metrics.Read(sample)
		return float64(sample[0].Value.Uint64())
	}
	runtime.GC()
	runtime.GC() // The first only retires what pools hold.
	before := heap()
	done := make(chan error)
	go func() { done <- work() }()
	for {
		select {
		case err := <-done:
			if err != nil {
				b.Fatal(err)
			}
			return peak
		case <-time.After(time.Millisecond):
			peak = max(peak, heap()-before)
		}
	}
}
