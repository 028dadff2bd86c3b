// Prints the CPU's vendor, as asked from many goroutines while the garbage collector runs.
package main

import (
	"encoding/binary"
	"fmt"
	"runtime"
)

func leafZero() (ebx, edx, ecx uint32)

func vendor() string {
	var text [12]byte
	ebx, edx, ecx := leafZero()
	for i, word := range []uint32{ebx, edx, ecx} {
		binary.LittleEndian.PutUint32(text[4*i:], word)
	}
	return string(text[:])
}

func main() {
	const count = 200
	answers := make(chan string)
	seen := map[string]bool{}
	for i := 0; i < count; i++ {
		go func() { answers <- vendor() }()
	}
	runtime.GC()
	for i := 0; i < count; i++ {
		seen[<-answers] = true
	}
	for answer := range seen {
		fmt.Println(answer)
	}
}
