package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"hopwise.dev/hopwise/test/gitserver"
)

// onFetch lets a test handle the request for a pack, and git the rest.
func onFetch(repo *gitserver.Repo, handle func(w http.ResponseWriter, r *http.Request, git http.Handler)) {
	repo.Intercept(func(git http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPost {
				handle(w, r, git)
			} else {
				git.ServeHTTP(w, r)
			}
		})
	})
}

func TestIdlePollOnlyAsksForTheRef(t *testing.T) {
	repo := gitserver.New(t)
	repo.Commit(content{"deploy/v": "1"})
	good := open(t, Options{Repo: repo.URL, Path: "deploy"})
	bad := open(t, Options{Repo: repo.URL, Path: "missing"})
	var seen int
	for range 2 {
		seen = len(repo.Requests())
		pull(t, good)
		_, err := bad.Pull(t.Context())
		wantError(t, err, "check --path")
	}
	if got := repo.Requests()[seen:]; !slices.Equal(got, []string{"GET /repo.git/info/refs", "GET /repo.git/info/refs"}) {
		t.Errorf("requests: %q", got)
	}
}

func TestOldSnapshotsAreFreed(t *testing.T) {
	repo := gitserver.New(t)
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	source := open(t, Options{Repo: repo.URL})
	var snapshots []*Snapshot
	for i := range 4 {
		repo.Commit(content{"v": fmt.Sprint(i)})
		snapshots = append(snapshots, pull(t, source))
	}
	for i, snapshot := range snapshots {
		if _, err := fs.ReadFile(snapshot.Files, "v"); errors.Is(err, os.ErrClosed) != (i < 2) {
			t.Errorf("snapshot %d: %v", i, err)
		}
	}
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("a kill would leave %v", left)
	}
}

func TestServerHangsOrBreaksOff(t *testing.T) {
	repo := gitserver.New(t)
	repo.Commit(content{"v": "1"})
	source := open(t, Options{Repo: repo.URL})
	good := pull(t, source)
	server := source.history.(*remote)
	repo.Commit(content{"v": "2"})
	wantTimeout := func(limit *time.Duration) {
		t.Helper()
		defer func(usual time.Duration) { *limit = usual }(*limit)
		*limit = 200 * time.Millisecond
		if _, err := source.Pull(t.Context()); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v, want a timeout", err)
		}
	}
	half := func(w http.ResponseWriter, r *http.Request, git http.Handler) {
		whole := httptest.NewRecorder()
		git.ServeHTTP(whole, r)
		_, _ = w.Write(whole.Body.Bytes()[:whole.Body.Len()/2])
		w.(http.Flusher).Flush()
	}

	repo.Intercept(func(http.Handler) http.Handler {
		return http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	})
	wantTimeout(&server.listTimeout)
	onFetch(repo, func(w http.ResponseWriter, r *http.Request, git http.Handler) {
		half(w, r, git)
		<-r.Context().Done()
	})
	wantTimeout(&server.fetchTimeout)
	onFetch(repo, half)
	_, err := source.Pull(t.Context())
	wantError(t, err, "fetching commit")

	wantFile(t, good, "v", "1")
	repo.Intercept(nil)
	wantFile(t, pull(t, source), "v", "2")
}

func TestServerThatNeedsMultiAck(t *testing.T) {
	repo := gitserver.New(t)
	onFetch(repo, func(w http.ResponseWriter, r *http.Request, git http.Handler) {
		body, _ := io.ReadAll(r.Body)
		if !bytes.Contains(body, []byte("multi_ack")) {
			http.Error(w, "clients must support multi-ack", http.StatusBadRequest)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		git.ServeHTTP(w, r)
	})
	source := open(t, Options{Repo: repo.URL})
	for _, v := range []string{"1", "2"} {
		repo.Commit(content{"v": v})
		wantFile(t, pull(t, source), "v", v)
	}
}

func TestPasswordIsSentButNeverShown(t *testing.T) {
	repo := gitserver.New(t)
	repo.Commit(content{"v": "1"})
	repo.Intercept(func(git http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch _, password, _ := r.BasicAuth(); password {
			case "hunter2/":
				git.ServeHTTP(w, r)
			case "hunter2-500":
				http.Error(w, "failed on "+password, http.StatusInternalServerError)
			default:
				http.Error(w, "wrong: "+password, http.StatusUnauthorized)
			}
		})
	})
	address := strings.TrimPrefix(repo.URL, "http://")
	wantFile(t, pull(t, open(t, Options{Repo: "http://me:hunter2%2F@" + address})), "v", "1")
	for _, start := range []string{
		"http://me:hunter2@", "http://hunter2@", "http://me:hunter2-500@", "http://me:hunter2%@",
		"http://me:1/hunter2@", "http://me:1#hunter2@", "ftp://me:hunter2@", "me:hunter2@",
	} {
		source, err := Open(Options{Repo: start + address})
		if err == nil {
			_, err = source.Pull(t.Context())
		}
		if err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", start, err)
		}
	}
}

func TestMemoryFollowsNeitherHistoryNorLargeFiles(t *testing.T) {
	repo := gitserver.New(t)
	for i := range 5 {
		repo.Commit(content{"v": fmt.Sprint(i)})
	}
	noise := make([]byte, 1<<10)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	large := strings.Repeat(string(noise), 24<<10)
	edited := large[:1<<20] + "an edit, so that git sends a delta" + large[1<<20+7:]
	repo.Commit(content{"video": large, "video2": edited})
	source := open(t, Options{Repo: repo.URL})

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	snapshot := pull(t, source)
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > uint64(len(large))/3 {
		t.Errorf("allocated %d bytes", allocated)
	}
	if fetched := len(source.current.objects.(*spool).index); fetched != 5 {
		t.Errorf("fetched %d objects, want a commit, a tree and 3 files", fetched)
	}
	wantFile(t, snapshot, "video", large)
	wantFile(t, snapshot, "video2", edited)
}

func TestUnpacksBothKindsOfDelta(t *testing.T) {
	repo := gitserver.New(t)
	files := content{}
	text := ""
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 40 {
		at := random.IntN(len(text) + 1)
		text = text[at:] + strings.Repeat(fmt.Sprintln(random.Uint64()), 200) + text[:at]
		files[fmt.Sprintf("%d/install.yaml", i)] = text
	}
	repo.Commit(files)
	for _, offsets := range []string{"true", "false"} {
		repo.Git("-c", "repack.useDeltaBaseOffset="+offsets, "repack", "-adf")
		packs, err := fs.Glob(os.DirFS(repo.Dir), ".git/objects/pack/*.pack")
		check(t, err)
		pack, err := fs.ReadFile(os.DirFS(repo.Dir), packs[0])
		check(t, err)
		fetched, err := unpack(bytes.NewBuffer(pack), false)
		check(t, err)
		var hashes []string
		for hash := range fetched.index {
			hashes = append(hashes, hash.String())
		}
		slices.Sort(hashes)
		if want := repo.Git("cat-file", "--batch-all-objects", "--batch-check=%(objectname)"); strings.Join(hashes, "\n") != want {
			t.Errorf("offsets %s: the objects differ from git's", offsets)
		}
		check(t, fetched.close())
	}
}
