package source

import (
	"bufio"
	"errors"
	"io"
	"os"

	"github.com/go-git/go-git/v5/plumbing"
)

const maxSpoolSize = 8 << 30

var errSpoolFull = errors.New("its files come to more than 8 GiB\n  keep the catalog in a smaller repository")

// spool holds fetched objects, unpacked, end to end in a temporary file. Once
// written it is read with no lock.
type spool struct {
	file   *os.File
	buffer *bufio.Writer
	end    int64
	index  map[plumbing.Hash]span
}

// span is where an object is in the spool.
type span struct {
	kind         plumbing.ObjectType
	offset, size int64
}

func newSpool() (*spool, error) {
	file, err := os.CreateTemp("", "hopwise-git-")
	if err != nil {
		return nil, err
	}
	// On systems where an open file can be unlinked, not even a killed process leaves the file behind.
	_ = os.Remove(file.Name())
	return &spool{file: file, buffer: bufio.NewWriterSize(file, 64<<10), index: map[plumbing.Hash]span{}}, nil
}

// add appends the size bytes that write gives, and indexes them unless they are a delta.
func (s *spool) add(kind plumbing.ObjectType, size int64, write func(io.Writer) error) (span, error) {
	if size < 0 || size > maxSpoolSize-s.end {
		return span{}, errSpoolFull
	}
	hasher := plumbing.NewHasher(kind, size)
	if err := errors.Join(write(io.MultiWriter(s.buffer, hasher)), s.buffer.Flush()); err != nil {
		return span{}, err
	}
	added := span{kind, s.end, size}
	s.end += size
	if end, err := s.file.Seek(0, io.SeekCurrent); err != nil || end != s.end {
		return span{}, errors.Join(errCorrupt, err)
	}
	if !kind.IsDelta() {
		s.index[hasher.Sum()] = added
	}
	return added, nil
}

func (s *spool) section(at span) *io.SectionReader {
	return io.NewSectionReader(s.file, at.offset, at.size)
}

func (s *spool) size(hash plumbing.Hash) (int64, error) {
	at, ok := s.index[hash]
	if !ok {
		return 0, plumbing.ErrObjectNotFound
	}
	return at.size, nil
}

func (s *spool) read(hash plumbing.Hash) ([]byte, error) {
	size, err := s.size(hash)
	if err != nil {
		return nil, err
	}
	if size > maxFileSize {
		return nil, errTooLarge
	}
	content := make([]byte, size)
	_, err = io.ReadFull(s.section(s.index[hash]), content)
	return content, err
}

func (s *spool) close() error {
	err := s.file.Close()
	_ = os.Remove(s.file.Name())
	return err
}
