package flipbook_test

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"image/png"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubestep/kubestep/e2e/internal/flipbook"
)

func TestFramesHoldOnlyWhatChangedAndAddUpToThePictures(t *testing.T) {
	var book flipbook.Book
	var pictures []*image.RGBA
	for x := range 3 {
		picture := image.NewRGBA(image.Rect(0, 0, 4, 2))
		draw.Draw(picture, picture.Rect, image.White, image.Point{}, draw.Src)
		picture.Set(x, 0, color.RGBA{R: uint8(100 * x), A: 0xff})
		var encoded bytes.Buffer
		require.NoError(t, png.Encode(&encoded, picture))
		require.NoError(t, book.Add(encoded.Bytes(), 2*time.Second))
		pictures = append(pictures, picture)
	}
	encoded, err := book.GIF()
	require.NoError(t, err)
	film, err := gif.DecodeAll(bytes.NewReader(encoded))
	require.NoError(t, err)

	assert.Equal(t, []int{200, 200, 200}, film.Delay)
	screen := image.NewRGBA(pictures[0].Rect)
	for i, frame := range film.Image {
		draw.Draw(screen, screen.Rect, frame, image.Point{}, draw.Over)
		assert.Equal(t, pictures[i].Pix, screen.Pix)
	}
	assert.Equal(t, 6, bytes.Count(film.Image[2].Pix, []byte{0}), "all but two pixels are transparent")
}
