package vector

import "slices"

// allocator gives registers to the values of a block as it prints them. When none is free it gives
// up the one that is needed last, sparing those that would have to be stored, and above all the sums of a loop.
type allocator struct {
	*coder
	owners []*value // by register
	slots  []*value // by spill slot
}

// flush prints the block and starts a new one.
func (c *coder) flush() {
	if len(c.values) == 0 || c.unrolls {
		return
	}
	a := allocator{coder: c, owners: make([]*value, c.Registers)}
	c.findUses()
	c.findUrgent()
	for _, v := range c.held {
		if len(v.uses) > 0 {
			a.owners[v.register] = v
		}
	}
	comment := ""
	for _, v := range c.values {
		if v.isNeeded() && !v.isLeaf() {
			if v.comment != comment && v.comment != "" {
				comment = v.comment
				c.print([]string{"// " + comment})
			}
			a.place(v)
		}
	}
	c.spillSlots = max(c.spillSlots, len(a.slots))
	c.block = block{made: map[operation]*value{}, pinned: c.pinned}
}

// hold ends the block with each sum in the register of its index, where the next block finds it.
func (c *coder) hold(sums bundle, widths []int) bundle {
	c.pinned = len(sums)
	kept := make(bundle, len(sums))
	for i, sum := range sums {
		c.add(operation{op: Move, args: [4]*value{sum}, size: i, fixed: widths[i]})
		kept[i] = &value{operation: operation{op: held, fixed: widths[i]}, width: widths[i], register: i}
	}
	c.flush()
	c.held = slices.Clone(kept)
	return kept
}

func (a *allocator) place(v *value) {
	args := v.arguments()
	if v.urgent {
		a.own(v, a.free(nil))
		a.fetch(v, v.register)
		return
	}
	if v.op == advance {
		a.print(a.target.AddProduct(v.at.Base, v.at.Offset, a.pitchSlot(v.size)))
		return
	}
	if v.op == Move {
		a.move(args[0], v.size, v.width)
		a.release(args)
		return
	}
	form := Constraints{Apart: C | D}
	if v.op != call {
		form, _ = a.target.Constraints(v.op)
	}
	in := Instruction{Op: v.op, Width: v.width, At: v.at, Size: v.size, Element: v.element, Args: make([]Operand, len(args))}
	folded := a.fold(v, form)
	for i, arg := range args {
		if i == folded {
			in.Args[i] = memoryOf(arg)
			continue
		}
		if arg.register == noRegister {
			a.own(arg, a.free(args))
			a.fetch(arg, arg.register)
		}
		in.Args[i] = Operand{Register: arg.register}
	}
	switch v.op {
	case Store:
		in.Mask = a.maskFor(v.size)
	case Prefetch, StoreByte:
	default:
		in.Result = a.resultRegister(v, form)
	}
	if form.Spare {
		a.own(v, in.Result)
		in.Spare = a.free(append(slices.Clip(args), v))
	}
	if a.release(args); v.op == call {
		a.call(v.callee, in)
	} else {
		a.print(a.target.Vector(in))
	}
	if len(v.uses) > 0 {
		a.own(v, in.Result)
	}
}

// move brings v to the register of a sum, which another value may have borrowed.
func (a *allocator) move(v *value, register, width int) {
	if v.register == register {
		return
	}
	if a.vacate(register); v.register == noRegister {
		a.fetch(v, register)
	} else {
		a.print(a.target.Vector(Instruction{Op: Move, Width: width, Result: register, Args: []Operand{{Register: v.register}}}))
	}
}

// fold picks an argument to be read from memory by the instruction itself, or returns -1.
// One that has more uses gets a register, as long as there is one to spare.
func (a *allocator) fold(v *value, form Constraints) int {
	args := v.arguments()
	spare := slices.Contains(a.owners[a.pinned:], nil)
	for i, arg := range slices.Backward(args) {
		inMemory := arg.op == Load && arg.size >= v.width && !needsMask(arg.size) || arg.op == Broadcast && a.Broadcasts
		if !arg.isLeaf() {
			inMemory = arg.spill != nil && arg.width >= v.width
		}
		once := slices.Index(args, arg) == i && !slices.Contains(args[i+1:], arg)
		if form.Memory.has(i) && arg.register == noRegister && inMemory && once && (len(arg.uses) == 1 || !spare && a.pinned == 0) {
			return i
		}
	}
	return -1
}

func memoryOf(v *value) Operand {
	if v.spill != nil {
		return Operand{Memory: v.spill}
	}
	return Operand{Memory: &v.at, Broadcast: v.op == Broadcast}
}

// resultRegister reuses that of an argument that ends here, the last if it can: so a sum stays in its own.
func (a *allocator) resultRegister(v *value, form Constraints) int {
	args := v.arguments()
	for _, arg := range slices.Backward(args) {
		usable := arg.register != noRegister && arg.uses[0] == arg.nextUse()
		for i := range args {
			usable = usable && (args[i] != arg || !form.Apart.has(i))
		}
		if usable {
			return arg.register
		}
	}
	return a.free(args)
}

func (a *allocator) own(v *value, register int) { a.owners[register], v.register = v, register }

func (a *allocator) release(args []*value) {
	for _, arg := range args {
		arg.uses = arg.uses[:len(arg.uses)-1]
		if len(arg.uses) == 0 && arg.register != noRegister {
			a.owners[arg.register], arg.register = nil, noRegister
		}
	}
}

// fetch prints what brings a leaf or a spilled value into a register.
func (a *allocator) fetch(v *value, register int) {
	in := Instruction{Op: v.op, Width: v.width, Result: register, At: v.at, Size: v.size, Element: v.element}
	switch {
	case v.spill != nil:
		in.Op, in.At, in.Size = Load, *v.spill, v.width
	case v.op == Load && v.fixed == 0:
		in.Size = v.width
	case v.op == Load:
		in.Mask = a.maskFor(v.size)
	}
	a.print(a.target.Vector(in))
}

// free returns an empty register, other than those of the given values.
func (a *allocator) free(keep []*value) int {
	register := a.leastNeeded(a.pinned, keep)
	if register == noRegister {
		register = a.leastNeeded(0, keep)
	}
	a.vacate(register)
	return register
}

// leastNeeded is the register, from the first on, that costs least to take. It is noRegister if all must be kept.
func (a *allocator) leastNeeded(first int, keep []*value) int {
	var victim *value
	for register := first; register < len(a.owners); register++ {
		switch v := a.owners[register]; {
		case v == nil:
			return register
		case slices.Contains(keep, v):
		case victim == nil || v.isCheap() && !victim.isCheap() || v.isCheap() == victim.isCheap() && v.nextUse() > victim.nextUse():
			victim = v
		}
	}
	if victim == nil {
		return noRegister
	}
	return victim.register
}

// vacate empties a register that is about to be written.
func (a *allocator) vacate(register int) {
	a.usedRegisters = max(a.usedRegisters, register+1)
	if v := a.owners[register]; v != nil {
		if !v.isCheap() {
			a.store(v)
		}
		a.owners[register], v.register = nil, noRegister
	}
}

// isCheap reports whether v can leave its register without being stored.
func (v *value) isCheap() bool { return v.isLeaf() || v.spill != nil }

func (a *allocator) store(v *value) {
	slot := slices.IndexFunc(a.slots, func(owner *value) bool { return len(owner.uses) == 0 })
	if slot < 0 {
		slot, a.slots = len(a.slots), append(a.slots, nil)
	}
	a.slots[slot], v.spill = v, &Address{a.frame, a.frameBytes + slot*lineBytes}
	a.print(a.storeRegister(v.register, v.width, *v.spill))
}

func (f *File) storeRegister(register, width int, to Address) []string {
	return f.target.Vector(Instruction{Op: Store, Width: width, Args: []Operand{{Register: register}}, At: to, Size: width})
}

func (f *File) loadRegister(register, width int, from Address) []string {
	return f.target.Vector(Instruction{Op: Load, Width: width, Result: register, At: from, Size: width})
}

// maxMasks is how many mask registers a target with masks has to spare.
const maxMasks = 6

func needsMask(size int) bool { return size&(size-1) != 0 }

// maskFor is the mask register for a load or store of so many bytes, or 0 if it needs none. Each keeps its
// size throughout, but the last: once the others are taken, that is set for each use.
func (c *coder) maskFor(size int) int {
	switch {
	case !needsMask(size):
		return 0
	case slices.Contains(c.masks, size):
	case len(c.masks) < maxMasks-1:
		c.masks = append(c.masks, size)
	default:
		c.print(c.target.SetMask(maxMasks, size/c.ElementBytes))
		return maxMasks
	}
	return 1 + slices.Index(c.masks, size)
}
