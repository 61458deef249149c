package cells

import (
	"encoding/binary"
	"slices"
	"strings"
	"time"
)

// zoneNames lists the abbreviations for each offset, in minutes. Those that several countries use have their commonest meaning.
var zoneNames = map[int]string{
	-600: "HST", -540: "AKST HDT", -480: "PST AKDT", -420: "MST PDT", -360: "CST MDT", -300: "EST CDT COT PET",
	-240: "AST EDT CLT", -210: "NST", -180: "ADT ART BRT CLST", -150: "NDT", -120: "BRST",
	0: "UT UTC GMT WET", 60: "CET MET MEZ BST WEST WAT", 120: "CEST MEST MESZ EET CAT SAST", 180: "EEST MSK EAT IDT TRT", 240: "GST MSD",
	300: "PKT", 330: "IST", 345: "NPT", 420: "WIB ICT", 480: "AWST HKT SGT MYT PHT WITA", 540: "JST KST WIT",
	570: "ACST", 600: "AEST", 630: "ACDT", 660: "AEDT", 720: "NZST", 780: "NZDT",
}

// OffsetOf gives the seconds by which a zone such as EST is east of UTC.
func OffsetOf(name string) (offset int, known bool) {
	for minutes, names := range zoneNames {
		if name != "" && strings.Contains(" "+names+" ", " "+strings.ToUpper(name)+" ") {
			return 60 * minutes, true
		}
	}
	return 0, false
}

// Era is a stretch of a zone's past.
type Era struct {
	End    int64 // seconds since 1970
	Offset int   // seconds east of UTC
}

// NewZone makes the zone that follows a rule of POSIX, such as "EST5EDT,M3.2.0,M11.1.0", after some eras of its own.
// Unlike one that is loaded by its name, it is the same on every machine.
func NewZone(rule string, eras ...Era) *time.Location {
	// Package time takes rules only in a TZif file (RFC 8536), whose first half may be empty.
	header := func(file []byte, changes, kinds, nameBytes int) []byte {
		file = append(append(file, "TZif2"...), make([]byte, 15+3*4)...)
		for _, count := range [...]int{changes, kinds, nameBytes} {
			file = binary.BigEndian.AppendUint32(file, uint32(count))
		}
		return file
	}
	file, offsets := header(nil, 0, 0, 0), []int{0}
	var ends, kinds []byte
	for i, era := range eras {
		if i == 0 {
			offsets[0] = era.Offset // the first kind, which no change leads to, is that of the earliest times
		}
		next := eras[min(i+1, len(eras)-1)].Offset
		if !slices.Contains(offsets[1:], next) {
			offsets = append(offsets, next)
		}
		ends, kinds = binary.BigEndian.AppendUint64(ends, uint64(era.End)), append(kinds, byte(1+slices.Index(offsets[1:], next)))
	}
	file = append(append(header(file, len(eras), len(offsets), 1), ends...), kinds...)
	for _, offset := range offsets {
		file = append(binary.BigEndian.AppendUint32(file, uint32(offset)), 0, 0)
	}
	zone, err := time.LoadLocationFromTZData("", append(file, "\x00\n"+rule+"\n"...))
	if err != nil {
		panic(err)
	}
	return zone
}
