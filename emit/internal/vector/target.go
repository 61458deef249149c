// Package vector is the one vectoriser. It turns kernels into loops over register tiles, lowers
// their primitives in the few operations that all vector units have, and allocates registers.
// A Target only prints those operations.
package vector

import "github.com/nngen-go/nngen/ir/graph"

// Op is an operation on vector registers, lane by lane unless it says otherwise.
type Op uint8

// The operations, with arguments a, b, c, d.
const (
	Load      Op = iota // Size bytes from memory, and zeros after them
	Broadcast           // one element from memory, in every lane
	Zero
	Store // the first Size bytes of a
	Move

	Add
	Sub
	Mul
	Div
	Sqrt
	Round     // to the nearest whole number, and a half to the even one
	Min       // NaN if b is; b if only a is, unless the target KeepsNaN
	Max       // likewise
	MulAdd    // a·b + c
	NegMulAdd // c − a·b
	IfLess    // a < b ? c : d
	IfEqual   // a == b ? c : d

	And // these take the lanes as integers
	Or
	Xor
	IntAdd
	IntMul
	Float      // the nearest to a
	ShiftLeft  // by Size bits
	ShiftRight // by Size bits

	// Even gives the even pieces of a, then those of b. Pieces have Size bytes; those below
	// blockBytes stay within their block.
	Even
	Odd
	HighHalf // of a register twice as wide as the result
	Spread   // the first lane of a, in every lane

	Index  // a, a whole number, in the form that Gather takes, which in float32 is an integer; 0 for NaN, if the target KeepsNaN
	Gather // the elements at the indices a, of the table of Size bytes in memory

	// These are only for float32.
	Nearest      // the integer nearest to a, and of a half the even one
	Widen        // a register's worth of elements of a narrow type from memory, as floats
	Narrow       // the lowest byte of each integer in a, as the first bytes; but see Clips
	StoreByte    // the byte of a whose number is Size
	EvenBytes    // of a, of the type, as DotHalvesAdd takes them: of a Uint8, each extended to 16 bits
	OddBytes     // likewise
	DotHalvesAdd // c plus the products of the two halves of a and b, each of which fits 16 bits

	// A target need not have these.
	DotAdd      // c plus the products of the four bytes of a and b; those of b are signed
	DotAddLane  // the same, with the lane of b whose number is Size for all
	DotPairsAdd // d plus the same products, if each pair of them fits 16 bits; c is 1 in each half
	MulAddLane  // a times the lane of b whose number is Size, plus c
	Scale       // a·2ᵇ
	Prefetch    // the cache line at an address, which may be any; with a Size of 1, only into the second-level cache

	call    // c, or what a subroutine makes of c and d if a < b in any lane
	advance // the register of an address, by its offset times the pitch whose number is Size
	held    // a register that an earlier block filled
)

// blockBytes is the narrowest register, and the unit within which shuffles are cheap.
const blockBytes = 16

// Register is a general register, by its job.
type Register int

// The general registers. Below FirstCounter are the addresses of a kernel's operands.
const (
	FirstCounter Register = 9 + iota
	_
	_
	Frame     // the function's frame, aligned to a cache line
	Constants // ConstantsSymbol; a target that can name that in an address needs no register
	Temporary // SetMask, AddProduct, Gather and a Sum beyond 32 bits may overwrite it
)

// ConstantsSymbol is the read-only data of an assembly file.
const ConstantsSymbol = "constants<>"

// Address is a place in memory.
type Address struct {
	Base   Register
	Offset int
}

// Operand is a vector register, or memory.
type Operand struct {
	Register  int
	Memory    *Address
	Broadcast bool // Memory holds one element for all lanes
}

// Instruction is an operation with its registers chosen.
type Instruction struct {
	Op      Op
	Width   int // of the registers, in bytes
	Result  int
	Spare   int // a register to overwrite, if the Constraints ask for one
	Args    []Operand
	At      Address // of a Load, Broadcast, Gather or Store
	Size    int
	Element graph.Type // the type that some operations take
	Mask    int        // if not 0, the mask register that cuts a Load or Store to its Size
}

// Args is a set of an operation's arguments.
type Args uint8

// The arguments.
const (
	A Args = 1 << iota
	B
	C
	D
)

func (s Args) has(i int) bool { return s>>i&1 != 0 }

// Constraints is what an operation allows of its operands.
type Constraints struct {
	Memory Args // any one of these may be in memory
	Apart  Args // these must not share the result's register
	Spare  bool // it needs one more register, apart from all the others
}

// Facts is what the vectoriser needs to know of a target.
type Facts struct {
	ElementBytes  int
	RegisterBytes int
	Registers     int
	Masks         bool // a load or store may have any Size; otherwise only a power of two
	Broadcasts    bool // an operand in memory may be a single element
	KeepsNaN      bool // Min and Max give NaN if a is, too
	SignedBytes   bool // DotAdd takes those of a as signed, too
	Clips         Side // Narrow needs a Uint8, but on this side clips any result of Nearest, even with a byte added
}

// Side is an end of a range.
type Side uint8

// The sides.
const (
	Neither Side = iota
	Below
	Above
)

// Target prints Go assembly for one instruction set and precision. Each method returns whole
// lines, without their indentation. Methods may use registers that have no job.
type Target interface {
	Facts() Facts
	Constraints(op Op) (form Constraints, exists bool)
	Vector(in Instruction) []string
	SetMask(mask, lanes int) []string
	// WithDotAdd is the target on the processors that have that operation, and lines that jump to a symbol on those.
	WithDotAdd(symbol string) (Target, []string)

	// Enter sets Constants, and Frame if there is one. That has FramePadding bytes to spare.
	Enter(hasFrame bool) []string
	// Leave makes the vector unit ready for Go code.
	Leave() []string
	// Flush turns on or off that denormal results become zero. It may keep a word among the constants.
	Flush(on bool, constant func(word uint32) Address) []string

	Set(r Register, n int) []string
	Sum(r, base Register, n int) []string                    // r = base + n
	AddProduct(r Register, n int, words ...Address) []string // r += n · each of the words
	Read(r Register, from Address) []string
	ReadWhole(r Register, from Address) []string // an element that is a whole number
	Write(r Register, to Address) []string
	ReadArgument(r Register, name string, offset int) []string
	WriteResult(r Register, name string, offset int) []string
	AddressOf(r Register, symbol string) []string

	// JumpUnlessLess jumps unless in's first argument is below its second in some lane. It may overwrite the result.
	JumpUnlessLess(in Instruction, label string) []string
	// Call may be used without a frame.
	Call(symbol string) []string
	JumpIfBelow(r Register, n int, label string) []string
	CountDown(r Register, label string) []string // subtracts 1, and jumps unless that leaves 0
}

// FramePadding is the part of a frame that aligning it may skip.
const FramePadding = 80
