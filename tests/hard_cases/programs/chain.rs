// The stack of main.c and inlined.c. Without Rust's own main, no runtime lies above it.
#![no_main]
use std::arch::asm;
use std::hint::black_box;

macro_rules! name_thread {
    ($name:expr) => {
        asm!("syscall", inout("rax") 157 => _, in("rdi") 15, in("rsi") $name,
             out("rcx") _, out("r11") _)
    };
}

#[inline(always)]
fn kernel() {
    let (hot, idle) = (b"hot\0".as_ptr(), b"idle\0".as_ptr());
    unsafe {
        name_thread!(hot);
        asm!("2: imul {0:e}, {0:e}", "inc {0:e}", "dec {1:e}", "jnz 2b",
             inout(reg) 3 => _, inout(reg) 50_000_000 => _);
        name_thread!(idle);
    }
}

struct Grid<T>(T);

impl<T> Grid<T> {
    #[inline(never)]
    fn inner(&self) {
        kernel();
        black_box(&self.0);
    }
}

#[inline(always)]
fn relay() {
    Grid([0u8; 4]).inner();
    black_box(1);
}

#[inline(never)]
fn outer() {
    relay();
    black_box(2);
}

#[no_mangle]
extern "C" fn main() -> i32 {
    outer();
    black_box(0)
}
