mod real;
mod scripts;
