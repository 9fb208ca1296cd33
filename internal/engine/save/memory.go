package save

import (
	"math"
	"unsafe"
)

// LoadInt reads the signed integer of size bytes at p.
func LoadInt(p unsafe.Pointer, size uintptr) int64 {
	switch size {
	case 1:
		return int64(*(*int8)(p))
	case 2:
		return int64(*(*int16)(p))
	case 4:
		return int64(*(*int32)(p))
	}
	return *(*int64)(p)
}

// LoadUint reads the unsigned integer of size bytes at p.
func LoadUint(p unsafe.Pointer, size uintptr) uint64 {
	return uint64(LoadInt(p, size)) & (math.MaxUint64 >> (64 - 8*size))
}

// LoadFloat reads the float of size bytes at p.
func LoadFloat(p unsafe.Pointer, size uintptr) float64 {
	if size == 4 {
		return float64(*(*float32)(p))
	}
	return *(*float64)(p)
}

// StoreInt writes the signed integer of size bytes that is nearest to v.
func StoreInt(p unsafe.Pointer, size uintptr, v int64) {
	top := int64(math.MaxInt64) >> (64 - 8*size)
	storeBits(p, size, uint64(min(max(v, -top-1), top)))
}

// StoreUint writes the unsigned integer of size bytes that is nearest to v.
func StoreUint(p unsafe.Pointer, size uintptr, v uint64) {
	storeBits(p, size, min(v, math.MaxUint64>>(64-8*size)))
}

// StoreFloat writes the float of size bytes that is nearest to v.
func StoreFloat(p unsafe.Pointer, size uintptr, v float64) {
	if size == 4 {
		*(*float32)(p) = float32(v)
	} else {
		*(*float64)(p) = v
	}
}

func storeBits(p unsafe.Pointer, size uintptr, v uint64) {
	switch size {
	case 1:
		*(*uint8)(p) = uint8(v)
	case 2:
		*(*uint16)(p) = uint16(v)
	case 4:
		*(*uint32)(p) = uint32(v)
	default:
		*(*uint64)(p) = v
	}
}
