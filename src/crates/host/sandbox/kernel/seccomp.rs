//! Turns a list of denied system calls into seccomp filters, and installs them.

use std::collections::BTreeMap;
use std::env::consts::ARCH;

use libc::{BPF_ABS, BPF_JEQ, BPF_JGT, BPF_JMP, BPF_K, BPF_LD, BPF_RET, BPF_W, c_long};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule, sock_filter,
};

/// `cachestat`, on every architecture. Later calls include `fchmodat2`, `setxattrat` and
/// `file_setattr`, and x32's numbers are higher still.
const LAST_REVIEWED_CALL: u32 = 451;

/// A test of an argument. All but `Above` look at its low 32 bits.
#[derive(Clone, Copy)]
pub enum Argument {
    /// The bits of `mask` equal `value`.
    Has {
        index: u8,
        mask: i32,
        value: i32,
    },
    IsNot {
        index: u8,
        value: i32,
    },
    Above {
        index: u8,
        value: u64,
    },
}

#[derive(Default)]
pub struct Denied {
    /// A call fails with EPERM if it passes all the tests of any one case.
    cases: BTreeMap<c_long, Vec<Vec<Argument>>>,
    /// These fail with ENOSYS, so that a library falls back on a call that can be filtered.
    hidden: Vec<c_long>,
}

impl Denied {
    pub fn always(&mut self, calls: &[c_long]) {
        calls.iter().for_each(|call| self.when(*call, []));
    }

    pub fn when(&mut self, call: c_long, tests: impl IntoIterator<Item = Argument>) {
        self.cases.entry(call).or_default().push(tests.into_iter().collect());
    }

    pub fn hide(&mut self, calls: &[c_long]) {
        self.hidden.extend(calls);
    }
}

pub fn restrict(denied: Denied) -> seccompiler::Result<()> {
    let mut rules = BTreeMap::new();
    for (call, cases) in denied.cases {
        // To seccompiler, a call with no rules always matches.
        let cases = if cases.iter().any(Vec::is_empty) { Vec::new() } else { cases };
        rules.insert(call, cases.into_iter().map(rule).collect::<Result<_, _>>()?);
    }
    let refuse = SeccompAction::Errno(libc::EPERM as u32);
    let filter = SeccompFilter::new(rules, SeccompAction::Allow, refuse, ARCH.try_into()?)?;
    seccompiler::apply_filter(&BpfProgram::try_from(filter)?)?;
    seccompiler::apply_filter(&hiding(&denied.hidden))
}

fn rule(tests: Vec<Argument>) -> Result<SeccompRule, seccompiler::BackendError> {
    let widen = |bits: i32| u64::from(bits.cast_unsigned());
    let conditions = tests.into_iter().map(|test| {
        let (index, operator, value) = match test {
            Argument::Has { index, mask, value } => {
                (index, SeccompCmpOp::MaskedEq(widen(mask)), value)
            }
            Argument::IsNot { index, value } => (index, SeccompCmpOp::Ne, value),
            Argument::Above { index, value } => {
                let whole = SeccompCmpArgLen::Qword;
                return SeccompCondition::new(index, whole, SeccompCmpOp::Gt, value);
            }
        };
        SeccompCondition::new(index, SeccompCmpArgLen::Dword, operator, widen(value))
    });
    SeccompRule::new(conditions.collect::<Result<_, _>>()?)
}

/// Written out, since seccompiler cannot match a range of calls. The other filter checks the
/// architecture.
fn hiding(calls: &[c_long]) -> BpfProgram {
    let step =
        |code: u32, k, skip_unless| sock_filter { code: code as u16, jt: 0, jf: skip_unless, k };
    let absent = step(BPF_RET | BPF_K, libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32, 0);
    let tests = calls.iter().map(|call| (BPF_JEQ, *call as u32));

    let mut program = vec![step(BPF_LD | BPF_W | BPF_ABS, 0, 0)];
    for (comparison, number) in tests.chain([(BPF_JGT, LAST_REVIEWED_CALL)]) {
        program.extend([step(BPF_JMP | comparison | BPF_K, number, 1), absent.clone()]);
    }
    program.push(step(BPF_RET | BPF_K, libc::SECCOMP_RET_ALLOW, 0));
    program
}
