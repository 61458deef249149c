package x86

import (
	"fmt"
	"math"
	"runtime"
	"strings"
	"testing"
	"unsafe"
)

// The tests of package emit hold the interpreter to a processor. These are for what that may not have.

type arrays struct{ y, a, b [16]float32 }

// interpret runs lines with DI, SI and DX at y, a and b. The last two are also in Z1 and Z2.
func interpret(t *testing.T, x *arrays, lines ...string) (fault string) {
	if runtime.GOARCH != "amd64" {
		t.Skip("the interpreter is used only on amd64")
	}
	defer func() {
		if r := recover(); r != nil {
			fault = fmt.Sprint(r)
		}
	}()
	source := "TEXT ·f(SB), 0, $16-0\nLEAQ ·x(SB), DI\nLEAQ 64(DI), SI\nLEAQ 128(DI), DX\nVMOVUPS (SI), Z1\nVMOVUPS (DX), Z2\n"
	Parse(source+strings.Join(lines, "\n")+"\nRET", map[string]unsafe.Pointer{"x": unsafe.Pointer(x)}).Call(0, nil)
	return ""
}

func TestInstructionsOfAVX512(t *testing.T) {
	for lines, want := range map[string]string{
		"VMOVUPS.Z (SI), K2, Z2":           "[1 0 3 0 0 0 0 0 0 0 0 0 0 0 0 0]",
		"VMOVUPS (SI), K2, Y2":             "[1 -2 3 -4 -5 -6 -7 -8 0 0 0 0 0 0 0 0]",
		"VBLENDMPS.BCST 4(SI), X2, K2, X2": "[2 -2 2 -4 0 0 0 0 0 0 0 0 0 0 0 0]",
		"VSHUFF32X4 $221, Z2, Z1, Z2":      "[5 6 7 8 13 14 15 16 -5 -6 -7 -8 -13 -14 -15 -16]",
		"VSHUFF32X4 $3, Y2, Y1, Y2":        "[5 6 7 8 -5 -6 -7 -8 0 0 0 0 0 0 0 0]",
		"VEXTRACTF64X4 $1, Z1, Y2":         "[9 10 11 12 13 14 15 16 0 0 0 0 0 0 0 0]",
		"VSCALEFPS X2, X1, X2":             "[0.5 0.5 0.375 0.25 0 0 0 0 0 0 0 0 0 0 0 0]",
	} {
		var x arrays
		for i := range x.a {
			x.a[i], x.b[i] = float32(i+1), -float32(i+1)
		}
		fault := interpret(t, &x, "MOVL $0x5, AX", "KMOVW AX, K2", lines, "VMOVUPS Z2, (DI)")
		if got := fmt.Sprint(x.y); got != want {
			t.Errorf("%s gives %s %s, want %s", lines, got, fault, want)
		}
	}
}

func TestBothEncodingsOfVPDPBUSDTakeTheSecondFactorAsSigned(t *testing.T) {
	// LLVM assembles "{vex} vpdpbusd ymm9, ymm1, ymm2" as c4 62 75 50 ca.
	for _, line := range []string{"VPDPBUSD Y2, Y1, Y9", "LONG $0x507562c4; BYTE $0xca"} {
		x := arrays{a: [16]float32{7: math.Float32frombits(0x01ffffff)}, b: [16]float32{7: math.Float32frombits(0x02808080)}}
		fault := interpret(t, &x, "VPCMPEQD Y9, Y9, Y9", line, "VCVTDQ2PS Y9, Y9", "VMOVUPS Y9, (DI)")
		if want := float32(-1 + 3*255*-128 + 2); x.y[7] != want {
			t.Errorf("%s gives %v %s, want %v", line, x.y[7], fault, want)
		}
	}
}

func TestWrongCodeIsRefused(t *testing.T) {
	for lines, want := range map[string]string{
		"VRCP28PS Z1, Z2":                     "unknown instruction",
		"VADDPS.RZ_SAE Z1, Z2, Z2":            "unknown instruction",
		"LONG $0x517562c4; BYTE $0xca":        "unknown encoding",
		"MOVQ AX, 16(SP)":                     "beside the frame",
		"CALL ·nnYield(SB)\nMOVQ (DI), AX":    "invalid memory address",
		"CMPQ DI, $0\nMOVQ $0, AX\nJEQ 1(PC)": "flags are undefined",
		"VGATHERDPS (SI)(Z1*4), K1, Z1":       "must differ",
		"MOVQ $40832, (DI)\nVLDMXCSR (DI)":    "still flushed",
	} {
		if fault := interpret(t, new(arrays), lines); !strings.Contains(fault, want) {
			t.Errorf("%s gives %q, want %q", lines, fault, want)
		}
	}
}
