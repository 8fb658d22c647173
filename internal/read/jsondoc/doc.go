// Package jsondoc reads JSON as people save it. Split cuts a stream of any size
// into validated records, and Parse indexes one record for lenient reading: keys
// match in any case and may repeat, and a value of the wrong type costs only itself.
package jsondoc

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// Limits on one record: a workspace, an event or a whole small reply.
const (
	MaxRecord = 512 << 20
	MaxDepth  = 100
	maxValues = 50_000_000
)

// The ways in which a record can be past a limit.
var (
	ErrTooLarge = fmt.Errorf("one record is over the limit of %d MiB or %d million values", MaxRecord>>20, maxValues/1_000_000)
	ErrTooDeep  = fmt.Errorf("values are nested more than the limit of %d levels deep", MaxDepth)
)

// token is one key or value. Tokens are in document order, so children follow their parent.
type token struct {
	start, end uint32
	// next is the first token after this one's children.
	next    uint32
	escaped bool
}

// Doc is an indexed record. Text read from it shares its memory: clone what must outlive it by long.
type Doc struct {
	data   string
	tokens []token
}

var docs = sync.Pool{New: func() any { return new(Doc) }}

// Valid is JSON whose syntax has been checked, by Split or by Check, or that was built from such.
type Valid []byte

// Check validates one JSON value.
func Check(data []byte) (Valid, error) {
	if !jsontext.Value(data).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) {
		return nil, ErrSyntax
	}
	return data, nil
}

// Parse indexes a record. Only limits can make it fail.
func Parse(record Valid) (*Doc, error) {
	if len(record) > MaxRecord {
		return nil, ErrTooLarge
	}
	d := docs.Get().(*Doc)
	d.data = string(record)
	return d, d.index(record)
}

// Release lets the index be reused. Nodes must not be used afterwards; text may be.
func (d *Doc) Release() {
	d.data = ""
	docs.Put(d)
}

// Root returns the record's outermost value.
func (d *Doc) Root() Node {
	if len(d.tokens) == 0 {
		return Node{}
	}
	return Node{d, 0}
}

func (d *Doc) index(data []byte) error {
	tokens := d.tokens[:0]
	var open [MaxDepth]uint32
	depth := 0
	for i := 0; i < len(data); {
		t := token{start: uint32(i), next: uint32(len(tokens)) + 1}
		switch data[i] {
		case ',', ':', ' ', '\n', '\r', '\t':
			i++
			continue
		case '}', ']':
			i++
			depth--
			parent := &tokens[open[depth]]
			parent.end, parent.next = uint32(i), uint32(len(tokens))
			continue
		case '{', '[':
			if depth == MaxDepth {
				return ErrTooDeep
			}
			open[depth] = uint32(len(tokens))
			depth++
			i++
		case '"':
			i, t.escaped = stringEnd(data, i+1)
		default:
			for i++; i < len(data) && data[i] > ' ' && data[i] != ',' && data[i] != '}' && data[i] != ']'; {
				i++
			}
		}
		if len(tokens) == maxValues {
			return ErrTooLarge
		}
		t.end = uint32(i)
		tokens = append(tokens, t)
	}
	d.tokens = tokens
	return nil
}

// stringEnd returns the position after the closing quote. It tests eight bytes at a time.
func stringEnd(data []byte, i int) (end int, escaped bool) {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for {
		for ; i+8 <= len(data); i += 8 {
			word := binary.LittleEndian.Uint64(data[i:])
			quotes, slashes := word^(ones*'"'), word^(ones*'\\')
			if hits := ((quotes-ones)&^quotes | (slashes-ones)&^slashes) & highs; hits != 0 {
				i += bits.TrailingZeros64(hits) / 8
				break
			}
		}
		switch data[i] {
		case '"':
			return i + 1, escaped
		case '\\':
			escaped = true
			i++
		}
		i++
	}
}
