// Package flipbook makes a small GIF of screenshots. A page has few colours and changes in parts, so the frames share
// one palette, are not dithered, and hold only what differs from the one before.
package flipbook

import (
	"bytes"
	"cmp"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"image/png"
	"maps"
	"slices"
	"time"
)

// Book is a series of pictures of one size.
type Book struct {
	pictures []*image.RGBA
	delays   []int
}

// Add takes a PNG, and how long it stays.
func (b *Book) Add(encoded []byte, length time.Duration) error {
	decoded, err := png.Decode(bytes.NewReader(encoded))
	if err != nil {
		return err
	}
	picture := image.NewRGBA(decoded.Bounds())
	draw.Draw(picture, picture.Rect, decoded, image.Point{}, draw.Src)
	b.pictures, b.delays = append(b.pictures, picture), append(b.delays, int(length/(10*time.Millisecond)))
	return nil
}

// GIF plays the pictures in a loop.
func (b *Book) GIF() ([]byte, error) {
	palette, indexes := b.palette()
	film := gif.GIF{Delay: b.delays}
	var shown []uint8
	for _, picture := range b.pictures {
		frame := image.NewPaletted(picture.Rect, palette)
		if shown == nil {
			shown = make([]uint8, len(frame.Pix))
		}
		for i := range frame.Pix {
			if index := indexes[colourAt(picture, i)]; index != shown[i] {
				frame.Pix[i], shown[i] = index, index
			}
		}
		film.Image, film.Disposal = append(film.Image, frame), append(film.Disposal, gif.DisposalNone)
	}
	var out bytes.Buffer
	err := gif.EncodeAll(&out, &film)
	return out.Bytes(), err
}

func colourAt(picture *image.RGBA, pixel int) color.RGBA {
	return color.RGBA{picture.Pix[4*pixel], picture.Pix[4*pixel+1], picture.Pix[4*pixel+2], 0xff}
}

// palette is transparent at 0, and then has the commonest colours. The rarer one is, the further it must be from the others.
func (b *Book) palette() (color.Palette, map[color.RGBA]uint8) {
	const size, flatArea, apart = 128, 20_000, 20
	counts := map[color.RGBA]int{}
	for _, picture := range b.pictures {
		for i := range len(picture.Pix) / 4 {
			counts[colourAt(picture, i)]++
		}
	}
	var chosen color.Palette
	for _, colour := range slices.SortedFunc(maps.Keys(counts), func(x, y color.RGBA) int {
		return cmp.Or(counts[y]-counts[x], int(x.R)-int(y.R), int(x.G)-int(y.G), int(x.B)-int(y.B))
	}) {
		if len(chosen) == 0 || len(chosen) < size-1 && (counts[colour] > flatArea || distance(colour, chosen.Convert(colour).(color.RGBA)) > apart) {
			chosen = append(chosen, colour)
		}
	}
	indexes := map[color.RGBA]uint8{}
	for colour := range counts {
		indexes[colour] = uint8(1 + chosen.Index(colour))
	}
	return append(color.Palette{color.RGBA{}}, chosen...), indexes
}

func distance(x, y color.RGBA) uint8 {
	gap := func(a, b uint8) uint8 { return max(a, b) - min(a, b) }
	return max(gap(x.R, y.R), gap(x.G, y.G), gap(x.B, y.B))
}
