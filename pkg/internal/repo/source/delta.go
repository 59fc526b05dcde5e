package source

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
)

// patch applies a delta to its base, and adds the resulting object to the spool. It holds neither the delta nor the
// base in memory. The format is in git's manual, under gitformat-pack.
func (s *spool) patch(base, delta span) (span, error) {
	instructions := bufio.NewReader(s.section(delta))
	baseSize, baseErr := binary.ReadUvarint(instructions)
	size, sizeErr := binary.ReadUvarint(instructions)
	if baseErr != nil || sizeErr != nil || int64(baseSize) != base.size {
		return span{}, errCorrupt
	}
	return s.add(base.kind, int64(size), func(w io.Writer) error {
		buffer := make([]byte, min(size, 32<<10)+1)
		for left := int64(size); left > 0; {
			from, length, err := nextPiece(instructions, s.section(base))
			if err != nil || length == 0 || length > left {
				return errCorrupt
			}
			if _, err := io.CopyBuffer(w, io.LimitReader(from, length), buffer); err != nil {
				return err
			}
			left -= length
		}
		return nil
	})
}

// nextPiece reads one instruction: to insert the bytes that follow it, or to copy a range of the base.
func nextPiece(instructions *bufio.Reader, base io.ReaderAt) (from io.Reader, length int64, err error) {
	code, err := instructions.ReadByte()
	if err != nil || code&0x80 == 0 {
		return instructions, int64(code), err
	}
	offset, offsetErr := sparseNumber(instructions, code&0x0f)
	length, lengthErr := sparseNumber(instructions, code>>4&0x07)
	if length == 0 {
		length = 0x10000
	}
	return io.NewSectionReader(base, offset, length), length, errors.Join(offsetErr, lengthErr)
}

// sparseNumber reads a little-endian number of which only the bytes in the mask are written.
func sparseNumber(r io.ByteReader, mask byte) (number int64, err error) {
	for place := range 4 {
		if mask&(1<<place) == 0 {
			continue
		}
		digit, err := r.ReadByte()
		if err != nil {
			return 0, err
		}
		number |= int64(digit) << (8 * place)
	}
	return number, nil
}
