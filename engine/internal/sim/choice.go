package sim

import (
	"encoding/binary"
	"encoding/hex"

	"github.com/kubestep/kubestep/engine/model"
)

var counters = NewTable[int]()

// Count returns how often it was called for name before.
func (w *World) Count(name string) int {
	count := counters.At(w, name)
	counters.Set(w, name, count+1)
	return count
}

// Choose returns a number that depends only on the seed and on what it is for,
// so that one choice never shifts another. Links rely on these numbers staying as they are.
func (w *World) Choose(purpose ...string) uint64 {
	const offset, prime = 14695981039346656037, 1099511628211 // FNV-1a
	hash := offset ^ scramble(w.seed)
	for _, part := range purpose {
		for i := range len(part) {
			hash = (hash ^ uint64(part[i])) * prime
		}
		hash = (hash ^ 0xff) * prime
	}
	return scramble(hash)
}

// Jitter chooses a length from 0 up to, and not including, most.
func (w *World) Jitter(most model.Time, purpose ...string) model.Time {
	return model.Time(w.Choose(purpose...) % uint64(most))
}

// Suffix chooses five characters as Kubernetes does for generated names.
func (w *World) Suffix(purpose ...string) string {
	const alphabet = "bcdfghjklmnpqrstvwxz2456789"
	choice := w.Choose(purpose...)
	suffix := make([]byte, 5)
	for i := range suffix {
		suffix[i] = alphabet[choice%uint64(len(alphabet))]
		choice /= uint64(len(alphabet))
	}
	return string(suffix)
}

// UUID chooses a version 4 UUID.
func (w *World) UUID(purpose ...string) string {
	high := w.Choose(purpose...)
	low := scramble(high)
	digits := hexOf(high&^0xf000|0x4000, low&(1<<62-1)|1<<63)
	return digits[:8] + "-" + digits[8:12] + "-" + digits[12:16] + "-" + digits[16:20] + "-" + digits[20:]
}

// HexID chooses 64 hexadecimal digits, the form of container IDs and digests.
func (w *World) HexID(purpose ...string) string {
	choice := w.Choose(purpose...)
	return hexOf(choice, scramble(choice+1), scramble(choice+2), scramble(choice+3))
}

// hexOf gives each number 16 digits.
func hexOf(numbers ...uint64) string {
	bytes := make([]byte, 0, 32)
	for _, number := range numbers {
		bytes = binary.BigEndian.AppendUint64(bytes, number)
	}
	return string(hex.AppendEncode(make([]byte, 0, 64), bytes))
}

// scramble spreads every bit of x over the result (the SplitMix64 finaliser).
func scramble(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
