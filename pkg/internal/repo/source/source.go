// Package source reads a user's repository as an fs.FS: a folder as it is on
// disk, or a commit of a local or remote git repository. It runs no git program.
//
// It unpacks what it fetches by itself. go-git's storage holds each object in memory, whole, so that one
// large file in a repository would take an agent past its limit: BenchmarkUnpack compares the two.
package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"hopwise.dev/hopwise/pkg/internal/repo/source/trust"
)

// Options say what to read.
type Options struct {
	// Repo is a folder, or a file, http, https or ssh URL, or USER@HOST:PATH.
	// Default: the repository around the current folder.
	Repo string
	// Ref is a branch, tag or commit; locally also a revision such as HEAD~1.
	// Default: HEAD.
	Ref string
	// Path is the subfolder that has releases/ and clusters/.
	Path string
	// Commits makes Pull read a folder's commits, and not its files on disk, even if Ref is empty.
	Commits bool
	// Credentials is called before each connection, so the credentials may rotate. If it is nil, SSH uses
	// ssh-agent and ~/.ssh.
	Credentials func() Credentials
	// Wrap, if set, is given the transport of each HTTP connection, and returns the transport to use.
	Wrap func(http.RoundTripper) http.RoundTripper
	// Trusted, if set, is called at each Pull, which then returns only a commit
	// that one of the keys has signed. It implies Commits.
	Trusted func() trust.Keys
}

func (o Options) credentials() Credentials {
	if o.Credentials == nil {
		return Credentials{}
	}
	return o.Credentials()
}

// Snapshot is the repository at one moment.
type Snapshot struct {
	// Files is safe for concurrent use. It shows a symlink as what it points
	// to. In a commit, the Sys of each FileInfo has a method ContentID() string,
	// whose result changes whenever anything read through that path does.
	Files fs.FS
	// Commit is the commit's hash. For a folder it is the hash of HEAD, with "-dirty" added if releases/ or clusters/
	// differ from HEAD. It is empty if there is no commit.
	Commit string
	// Author is the commit's author, as NAME <ADDRESS>. It is empty for a folder that differs from HEAD.
	Author string
	// Edited reports whether any file that has been read from a folder differs from HEAD, even a file outside releases/
	// and clusters/. Edited may be nil.
	Edited func() bool
	// Oldest returns the files of the commit that brought something which the snapshot has. It follows first parents
	// until has is false, and passes over a commit for which that is not known. The files are nil if no commit
	// has it. They can be read until release is called. If the commit is too far back, the error is
	// fs.ErrNotExist. Oldest is nil outside git.
	Oldest func(ctx context.Context, has func(fs.FS) (has, known bool)) (files fs.FS, release func(), err error)
	// Past returns the history of the files. It is nil outside git.
	Past func(ctx context.Context) (*Past, error)
	// Time is when the commit was made. It is zero for a folder.
	Time time.Time
}

// history is a git repository, local or remote.
type history interface {
	// resolve returns the commit that ref names, or the commit of HEAD if ref is empty.
	resolve(ctx context.Context, ref string) (plumbing.Hash, error)
	// load returns the objects of a commit, and of its ancestors up to a depth. The commit itself has the depth 1.
	load(ctx context.Context, commit plumbing.Hash, depth int) (objects, error)
	mergeBase(ctx context.Context, a, b plumbing.Hash) (plumbing.Hash, error)
	tags(ctx context.Context) (map[string]string, error)
}

// Source is an opened repository. Its methods are safe for concurrent use.
type Source struct {
	location
	ref     string
	trusted func() trust.Keys

	mu                      sync.Mutex
	current, previous, base *checkout
	// offered is a commit that is newer than current, and has not passed the check of its signature.
	offered *checkout
}

// checkout is a commit that was loaded. It keeps err, so that a commit that
// cannot be used is not fetched again at every poll.
type checkout struct {
	commit   *object.Commit
	objects  objects
	snapshot *Snapshot
	err      error
}

// Open checks the options and finds the repository. It uses no network.
func Open(options Options) (*Source, error) {
	options.Commits = options.Commits || options.Trusted != nil
	location, err := locate(options)
	if err != nil {
		return nil, err
	}
	return &Source{location: location, ref: options.Ref, trusted: options.Trusted}, nil
}

// Dir is the folder on disk that has releases/ and clusters/, or empty if
// commits are read.
func (s *Source) Dir() string {
	if s.folder == nil {
		return ""
	}
	return s.folder.path(s.prefix)
}

// Pull returns the newest state of the repository. It returns the same Snapshot for as long as the ref has not moved,
// but a new Snapshot each time for a folder. A Snapshot can be read until two newer Snapshots have been returned.
func (s *Source) Pull(ctx context.Context) (*Snapshot, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	snapshot, err := s.pull(ctx)
	for tries := 1; errors.Is(err, errMoved) && tries < 5; tries++ {
		snapshot, err = s.pull(ctx)
	}
	return snapshot, s.withRepoName(err)
}

func (s *Source) pull(ctx context.Context) (*Snapshot, error) {
	if s.folder != nil {
		snapshot, err := s.folder.snapshot(ctx, s.prefix)
		if err == nil && snapshot.Commit != "" {
			head := plumbing.NewHash(strings.TrimSuffix(snapshot.Commit, "-dirty"))
			snapshot.Oldest = s.oldestFrom(head)
			snapshot.Past = s.pastFrom(head)
		}
		return snapshot, err
	}
	commit, err := s.history.resolve(ctx, s.ref)
	if err != nil {
		return nil, err
	}
	head, err := s.head(ctx, commit)
	if err == nil && s.trusted != nil {
		err = s.trusted().Verify(head.commit, time.Now())
	}
	if err != nil {
		return nil, err
	}
	if head == s.offered {
		s.advance(head)
		s.offered = nil
	}
	return head.snapshot, head.err
}

// head returns the checkout of a commit. It fetches the commit unless it is already loaded.
func (s *Source) head(ctx context.Context, commit plumbing.Hash) (*checkout, error) {
	for _, c := range []*checkout{s.current, s.offered} {
		if c != nil && c.commit.Hash == commit {
			return c, nil
		}
	}
	next, err := s.checkOut(ctx, commit)
	if err == nil {
		_ = s.offered.close()
		s.offered = next
	}
	return next, err
}

func (s *Source) advance(next *checkout) {
	if s.current != nil && s.current.err == nil {
		s.previous, s.current = s.current, s.previous
	}
	_ = s.current.close()
	s.current = next
}

// MergeBase returns the files at the merge base of ref and what Pull reads.
// They can be read until the next call.
func (s *Source) MergeBase(ctx context.Context, ref string) (*Snapshot, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	commit, err := s.findMergeBase(ctx, ref)
	if err != nil {
		return nil, s.withRepoName(err)
	}
	base, err := s.checkOut(ctx, commit)
	if err != nil {
		return nil, s.withRepoName(err)
	}
	_ = s.base.close()
	s.base = base
	if errors.Is(base.err, fs.ErrNotExist) { // the change under review is what adds the folder
		return &Snapshot{Files: files{tree: newCommitTree(base.objects, emptyTree), root: "."}, Commit: commit.String()}, nil
	}
	return base.snapshot, s.withRepoName(base.err)
}

func (s *Source) findMergeBase(ctx context.Context, ref string) (plumbing.Hash, error) {
	if s.history == nil {
		return plumbing.ZeroHash, errNoGit
	}
	head, err := s.history.resolve(ctx, s.ref)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	other, err := s.history.resolve(ctx, ref)
	if err != nil || other == head {
		return head, err
	}
	return s.history.mergeBase(ctx, head, other)
}

func (s *Source) checkOut(ctx context.Context, commit plumbing.Hash) (*checkout, error) {
	objects, err := s.history.load(ctx, commit, 1)
	if err != nil {
		return nil, err
	}
	decoded, err := readCommit(objects, commit)
	if err != nil {
		return nil, errors.Join(err, objects.close())
	}
	files, err := newFiles(newCommitTree(objects, decoded.TreeHash), s.prefix)
	if err != nil {
		return &checkout{commit: decoded, objects: objects, err: fmt.Errorf("commit %.12s: %w", commit, err)}, nil
	}
	return &checkout{
		commit:  decoded,
		objects: objects,
		snapshot: &Snapshot{
			Files: files, Commit: commit.String(), Author: authorOf(decoded), Time: decoded.Committer.When,
			Oldest: s.oldestFrom(commit), Past: s.pastFrom(commit),
		},
	}, nil
}

// Close frees the disk space of every Snapshot.
func (s *Source) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	err := errors.Join(s.current.close(), s.previous.close(), s.base.close(), s.offered.close())
	s.current = nil
	s.previous = nil
	s.base = nil
	s.offered = nil
	return err
}

func (c *checkout) close() error {
	if c == nil {
		return nil
	}
	return c.objects.close()
}

func (s *Source) withRepoName(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", s.name, err)
}
