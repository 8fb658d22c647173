package jsondoc

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"slices"
	"sync"
)

// Member is a key with its value.
type Member struct{ Key, Value Node }

// Digest hashes the value's content: white space, escapes, the case of keys, and
// the order of keys and of array entries make no difference. The service is free
// to reorder what has not changed. Stores are keyed by it, so it can never change.
func (n Node) Digest() string {
	return digest(func(c *canonical) { c.value(n) })
}

// DigestObject gives the Digest of an object made of the members.
func DigestObject(members []Member) string {
	return digest(func(c *canonical) {
		start, mark := len(c.out), len(c.spans)
		for _, m := range members {
			c.member(m.Key, m.Value)
		}
		c.seal('{', start, mark)
	})
}

// Hash is the form that every hash takes in the store: 160 bits of SHA-256 in hexadecimal.
func Hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:20])
}

var canonicals = sync.Pool{New: func() any { return new(canonical) }}

func digest(write func(*canonical)) string {
	c := canonicals.Get().(*canonical)
	defer canonicals.Put(c)
	c.out = c.out[:0]
	write(c)
	return Hash(c.out)
}

// canonical encodes a scalar as its type, length and bytes, and a container as
// its type and the SHA-256 of its encoded children in byte order.
type canonical struct {
	out    []byte
	spans  []span
	sorted []byte
}

// span is an encoded child in out. Its first bytes settle most comparisons.
type span struct {
	prefix     uint64
	start, end int
}

func (c *canonical) value(n Node) {
	start, mark := len(c.out), len(c.spans)
	tokens := n.doc.tokens
	switch n.first() {
	case '{':
		for i, end := n.at+1, tokens[n.at].next; i < end; i = tokens[i+1].next {
			c.member(Node{n.doc, i}, Node{n.doc, i + 1})
		}
		c.seal('{', start, mark)
	case '[':
		for i, end := n.at+1, tokens[n.at].next; i < end; i = tokens[i].next {
			child := len(c.out)
			c.value(Node{n.doc, i})
			c.endChild(child)
		}
		c.seal('[', start, mark)
	default:
		c.scalar(n)
	}
}

func (c *canonical) member(key, value Node) {
	start := len(c.out)
	c.scalar(key)
	name := c.out[start+scalarHeader:]
	for i, b := range name {
		if 'A' <= b && b <= 'Z' {
			name[i] = b | 0x20
		}
	}
	c.value(value)
	c.endChild(start)
}

const scalarHeader = 5

func (c *canonical) scalar(n Node) {
	t := n.doc.tokens[n.at]
	raw := n.doc.data[t.start:t.end]
	start := len(c.out)
	c.out = append(c.out, raw[0], 0, 0, 0, 0)
	switch {
	case t.escaped:
		c.out = appendUnquoted(c.out, raw)
	case raw[0] == '"':
		c.out = append(c.out, raw[1:len(raw)-1]...)
	default:
		c.out = append(c.out, raw...)
	}
	binary.LittleEndian.PutUint32(c.out[start+1:], uint32(len(c.out)-start-scalarHeader))
}

func (c *canonical) endChild(start int) {
	var prefix [8]byte
	copy(prefix[:], c.out[start:])
	c.spans = append(c.spans, span{binary.BigEndian.Uint64(prefix[:]), start, len(c.out)})
}

// seal replaces the children written since start and mark with their container's encoding.
func (c *canonical) seal(kind byte, start, mark int) {
	children := c.spans[mark:]
	slices.SortFunc(children, func(a, b span) int {
		switch {
		case a.prefix < b.prefix:
			return -1
		case a.prefix > b.prefix:
			return 1
		}
		return bytes.Compare(c.out[a.start:a.end], c.out[b.start:b.end])
	})
	c.sorted = c.sorted[:0]
	for _, child := range children {
		c.sorted = append(c.sorted, c.out[child.start:child.end]...)
	}
	sum := sha256.Sum256(c.sorted)
	c.out = append(append(c.out[:start], kind), sum[:]...)
	c.spans = c.spans[:mark]
}
