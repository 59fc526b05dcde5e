package source

import (
	"errors"
	"io"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
)

var errCorrupt = errors.New("the git server sent a damaged pack")

// unpacker streams a pack into a spool.
type unpacker struct {
	*spool
	scanner     *packfile.Scanner
	commitsOnly bool
	// byOffset has the objects by their place in the pack.
	byOffset map[int64]span
}

// delta is an object that is still stored only as its difference from another object.
type delta struct {
	header *packfile.ObjectHeader
	data   span
}

func unpack(pack io.Reader, commitsOnly bool) (*spool, error) {
	spool, err := newSpool()
	if err != nil {
		return nil, err
	}
	u := unpacker{spool, packfile.NewScanner(pack), commitsOnly, map[int64]span{}}
	deltas, err := u.scan()
	if err == nil {
		err = u.resolve(deltas)
	}
	if err != nil {
		return nil, errors.Join(err, spool.close())
	}
	return spool, nil
}

func (u unpacker) scan() (deltas []delta, err error) {
	_, count, err := u.scanner.Header()
	if err != nil {
		return nil, err
	}
	for range count {
		header, err := u.scanner.NextObjectHeader()
		if err != nil {
			return nil, err
		}
		if u.commitsOnly && header.Type != plumbing.CommitObject && !header.Type.IsDelta() {
			continue
		}
		added, err := u.add(header.Type, header.Length, func(w io.Writer) error {
			_, _, err := u.scanner.NextObject(w)
			return err
		})
		switch {
		case err != nil:
			return nil, err
		case header.Type.IsDelta():
			deltas = append(deltas, delta{header, added})
		default:
			u.byOffset[header.Offset] = added
		}
	}
	_, err = u.scanner.Checksum()
	return deltas, err
}

// resolve applies the deltas to their bases. A delta that comes before its base, which is rare, waits for another round.
func (u unpacker) resolve(deltas []delta) (err error) {
	for {
		var waiting []delta
		for _, d := range deltas {
			if base, ok := u.baseOf(d); !ok {
				waiting = append(waiting, d)
			} else if u.byOffset[d.header.Offset], err = u.patch(base, d.data); err != nil {
				return err
			}
		}
		switch stuck := len(waiting) == len(deltas); {
		case len(waiting) == 0, stuck && u.commitsOnly:
			return nil
		case stuck:
			return errCorrupt
		}
		deltas = waiting
	}
}

func (u unpacker) baseOf(d delta) (base span, ok bool) {
	if d.header.Type == plumbing.OFSDeltaObject {
		base, ok = u.byOffset[d.header.OffsetReference]
	} else {
		base, ok = u.index[d.header.Reference]
	}
	return base, ok
}
