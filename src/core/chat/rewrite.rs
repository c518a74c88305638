//! Rewriting MiniJinja's instructions where Python's operators differ from its own, and to call `limits` and `marks`.
//! The filters whose names begin with `@` are in `environment`.

use minijinja::Value;
use minijinja::machinery::{Instruction, Instructions};

use super::methods::OF_DICTIONARIES;

/// The variables whose assignment stands for `{% generation %}` and for its end.
pub const GENERATION_BEGINS: &str = "generation_begins__";
pub const GENERATION_ENDS: &str = "generation_ends__";
/// From MiniJinja's `instructions.rs`.
const LOOP_FLAG_RECURSIVE: u8 = 2;
const MAX_LOCALS: usize = 50;

pub struct Code<'source> {
    pub instructions: Instructions<'source>,
    pub marks_training: bool,
}

/// Where an instruction may go on, other than at the next.
fn target<'a>(instruction: &'a mut Instruction<'_>) -> Option<&'a mut u32> {
    match instruction {
        Instruction::Iterate(target)
        | Instruction::Jump(target)
        | Instruction::JumpIfFalse(target)
        | Instruction::JumpIfFalseOrPop(target)
        | Instruction::JumpIfTrueOrPop(target)
        | Instruction::BuildMacro(_, target, _) => Some(target),
        _ => None,
    }
}

pub fn rewrite<'source>(original: &Instructions<'source>) -> Code<'source> {
    let all: Vec<_> = (0..).map_while(|place| original.get(place)).collect();
    let mut rewriter = Rewriter::new(&all);
    let mut instructions = Instructions::new(original.name(), original.source());
    let mut new_places = Vec::new();
    let mut count = 0;
    let mut filters = Vec::new();
    for place in 0..all.len() {
        new_places.push(count);
        let line = original.get_line(place as u32).unwrap_or(1) as u16;
        for mut instruction in rewriter.replace(place) {
            if let Instruction::ApplyFilter(name, _, slot) = &mut instruction {
                *slot = slot_of(name, &mut filters);
            }
            count = instructions.add_with_line(instruction, line) + 1;
        }
    }
    new_places.push(count);
    for place in 0..count {
        if let Some(target) = instructions.get_mut(place).and_then(target) {
            *target = new_places.get(*target as usize).copied().unwrap_or(count);
        }
    }
    Code { instructions, marks_training: rewriter.has_generation && !rewriter.has_hidden_generation }
}

/// The first filters have a slot each, in which MiniJinja keeps them at hand.
fn slot_of<'source>(name: &'source str, filters: &mut Vec<&'source str>) -> u8 {
    if filters.len() < MAX_LOCALS && !filters.contains(&name) {
        filters.push(name);
    }
    filters.iter().position(|known| *known == name).map_or(u8::MAX, |slot| slot as u8)
}

/// Gives the instructions that stand for each of the original ones, when asked in their order.
struct Rewriter<'a, 'source> {
    all: &'a [&'a Instruction<'source>],
    /// By place: the output goes straight into the text, and not into a macro's result or a variable.
    is_printed: Vec<bool>,
    /// The places of the loops that are open.
    loops: Vec<u32>,
    uses_markup: bool,
    has_generation: bool,
    has_hidden_generation: bool,
}

impl<'a, 'source> Rewriter<'a, 'source> {
    fn new(all: &'a [&'a Instruction<'source>]) -> Self {
        let mut is_printed = vec![true; all.len()];
        let mut captures = Vec::new();
        let mut has_recursive_loop = false;
        let mut uses_markup = false;
        for (place, instruction) in all.iter().enumerate() {
            match instruction {
                Instruction::BeginCapture(_) => captures.push(place),
                Instruction::EndCapture => is_printed[captures.pop().unwrap_or(0)..place].fill(false),
                Instruction::BuildMacro(_, start, _) => is_printed[*start as usize..place].fill(false),
                Instruction::PushLoop(flags) => has_recursive_loop |= flags & LOOP_FLAG_RECURSIVE != 0,
                Instruction::ApplyFilter("safe" | "escape" | "e", ..) => uses_markup = true,
                _ => {}
            }
        }
        if has_recursive_loop {
            is_printed.fill(false);
        }
        Self { all, is_printed, loops: Vec::new(), uses_markup, has_generation: false, has_hidden_generation: false }
    }

    fn replace(&mut self, place: usize) -> Vec<Instruction<'source>> {
        use Instruction::*;
        let filter = |name, operands| ApplyFilter(name, Some(operands), 0);
        let settle = || filter("@settle", 1);
        let own = self.all[place].clone();
        let is_printed = self.is_printed[place];
        match own {
            PushLoop(_) => vec![filter("@iterable", 1), own],
            Iterate(_) => {
                self.loops.push(place as u32);
                let mut all = vec![own, filter("@tick", 1)];
                if is_printed {
                    all.extend([DupTop, LoadConst(Value::from(place)), filter("@turn", 2), Emit]);
                }
                all
            }
            PopLoopFrame => match self.loops.pop() {
                Some(start) if is_printed => vec![LoadConst(Value::from(start)), filter("@loop_end", 1), Emit, own],
                _ => vec![own],
            },
            StoreLocal(GENERATION_BEGINS | GENERATION_ENDS) => {
                self.has_generation = true;
                self.has_hidden_generation |= !is_printed;
                if is_printed { vec![filter("@generation", 1), Emit] } else { vec![own] }
            }
            SetAttr(_) => vec![Swap, filter("@settle_attribute", 1), Swap, own],
            GetAttr(name) if OF_DICTIONARIES.contains(&name) => {
                vec![LoadConst(Value::from(name)), filter("@attribute", 2)]
            }
            GetItem if self.follows_name_of_method(place) => vec![filter("@item", 2)],
            StringConcat => vec![filter("@concat", 2)],
            Rem => vec![filter("@remainder", 2)],
            Gt | Gte | Lt | Lte => vec![filter("@ordered", 2), UnpackList(2), own],
            In => vec![filter("@contained", 2), UnpackList(2), own],
            Add if self.uses_markup => vec![filter("@added", 2), UnpackList(2), own, settle()],
            Add | Mul | Slice | BuildMap(_) | BuildList(_) | BuildTuple(_) => vec![own, settle()],
            ApplyFilter(..) | CallFunction(..) | CallMethod(..) | CallObject(_) => vec![own, settle()],
            _ => vec![own],
        }
    }

    fn follows_name_of_method(&self, place: usize) -> bool {
        let Some(Instruction::LoadConst(key)) = self.all[..place].last() else { return false };
        key.as_str().is_some_and(|key| OF_DICTIONARIES.contains(&key))
    }
}
