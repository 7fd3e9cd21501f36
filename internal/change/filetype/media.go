package filetype

import (
	"path"
	"strings"
)

// mediaEndings leaves out any ending that text files also have, such as svg, obj and dat.
var mediaEndings = func() map[string]bool {
	endings := map[string]bool{}
	for ending := range strings.FieldsSeq(`
		apng avif bmp dds exr gif heic heif icns ico jfif jpeg jpg jxl ktx png psd tga tif tiff webp xcf
		aac aiff avi flac flv m4a m4v mkv mov mp3 mp4 mpeg mpg oga ogg ogv opus wav webm wma wmv
		eot otf ttc ttf woff woff2 blend glb
		docx odp ods odt pdf pptx xls xlsx
		7z aar apk bz2 deb dmg gz ipa iso jar lz4 nupkg rar rpm tar tgz war whl xz zip zst
		class dll dylib exe pyc so wasm
		ckpt gguf npy npz onnx parquet safetensors sqlite tflite`) {
		endings["."+ending] = true
	}
	return endings
}()

// Media reports whether a file's name says that it is an image, an archive or the like. A name proves
// nothing about a changed file, which is always read.
func Media(file string) bool { return mediaEndings[strings.ToLower(path.Ext(file))] }
