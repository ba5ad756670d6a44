// Keeps one cgroup from changing the workspace and from opening named files in it, and reports
// each denial. It includes no header, so clang is all that it needs.

typedef unsigned char u8;
typedef unsigned int u32;
typedef unsigned long long u64;

#define SECTION(name) __attribute__((section(name), used))
#define INLINE static inline __attribute__((always_inline))

// The loader finds these fields in the running kernel.
#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)
struct qstr { const unsigned char *name; u32 len; };
struct super_block { u32 s_dev; struct dentry *s_root; };
struct inode { unsigned long i_ino; };
struct dentry {
    struct dentry *d_parent;
    struct qstr d_name;
    struct inode *d_inode;
    struct super_block *d_sb;
};
struct path { struct dentry *dentry; };
struct file { struct path f_path; u32 f_mode; u32 f_flags; };
#pragma clang attribute pop

// The kernel's helpers, by their fixed numbers.
static void *(*const map_lookup)(void *map, const void *key) = (void *)1;
static u64 (*const current_pid_tgid)(void) = (void *)14;
static long (*const current_comm)(void *to, u32 size) = (void *)16;
static long (*const read_kernel)(void *to, u32 size, const void *from) = (void *)113;
static long (*const read_kernel_text)(void *to, u32 size, const void *from) = (void *)115;
static void *(*const ring_reserve)(void *ring, u64 size, u64 flags) = (void *)131;
static void (*const ring_submit)(void *data, u64 flags) = (void *)132;
static long (*const repeat)(u32 times, void *step, void *state, u64 flags) = (void *)181;

// Zero where the address cannot be read.
#define READ(field) ({ __typeof__(field) value; read_kernel(&value, sizeof value, &(field)); value; })

#define FMODE_WRITE 2
#define O_TRUNC 01000
#define MAX_DEPTH 4096
#define NAME_MAX 255
#define PATH_BYTES 1024
#define KEY_BYTES 64

enum { DENY, ALLOW };
enum { FORWARDS, BACKWARDS };
// In the order of `OPERATIONS` in audit.rs.
enum operation { OPEN, WRITE, CREATE, REMOVE, RENAME, LINK, SET_ATTRIBUTES };

struct root { u64 inode, device; };
// A direction, then the name in that direction and a NUL. The longest entry that starts it wins.
struct name { u32 bits; u8 bytes[KEY_BYTES]; };
struct denial {
    u32 pid, operation, root, is_cut, path_length;
    char process[16];
    // The names from the file up to the root, each with a NUL.
    char path[PATH_BYTES + NAME_MAX + 1];
};

#define NUMBER(field, number) int (*field)[number]
enum { HASH = 1, ARRAY = 2, LPM_TRIE = 11, RINGBUF = 27, NO_PREALLOC = 1 };
struct { NUMBER(type, HASH); NUMBER(max_entries, 1024); struct root *key; u32 *value; } roots SECTION(".maps");
struct {
    NUMBER(type, LPM_TRIE); NUMBER(max_entries, 65536); NUMBER(map_flags, NO_PREALLOC);
    struct name *key; u8 *value;
} names SECTION(".maps");
struct { NUMBER(type, RINGBUF); NUMBER(max_entries, 8 << 20); } denials SECTION(".maps");
struct { NUMBER(type, ARRAY); NUMBER(max_entries, 1); u32 *key; u64 *value; } unreported SECTION(".maps");

// From a file up to the workspace, or to the top of its file system.
struct walk {
    struct dentry *at;
    struct denial *denial;
    u32 root, is_inside, is_done, is_named;
};

INLINE int has_denied_name(struct dentry *dentry) {
    const unsigned char *text = READ(dentry->d_name.name);
    u32 length = READ(dentry->d_name.len);
    struct name name = { .bits = KEY_BYTES * 8, .bytes = { FORWARDS } };
    read_kernel_text(name.bytes + 1, KEY_BYTES - 1, text);
    u8 *by_start = map_lookup(&names, &name);
    if (by_start && *by_start == ALLOW) return 0;

    // The NUL is in place already.
    name.bytes[0] = BACKWARDS;
    for (u32 index = 1; index < KEY_BYTES - 1 && index <= length; index++)
        read_kernel(name.bytes + index, 1, text + length - index);
    u8 *by_end = map_lookup(&names, &name);
    return by_end ? *by_end == DENY : by_start != 0;
}

// Moves up, and returns the entry that it has left. At the end there is none.
INLINE struct dentry *climb(struct walk *walk) {
    struct dentry *at = walk->at, *parent = READ(at->d_parent);
    struct inode *inode = READ(at->d_inode);
    struct super_block *file_system = READ(at->d_sb);
    struct root place = { READ(inode->i_ino), READ(file_system->s_dev) };
    u32 *root = map_lookup(&roots, &place);
    if (root) walk->root = *root, walk->is_inside = 1;
    if (root || parent == at || !parent) return walk->is_done = 1, (struct dentry *)0;
    walk->at = parent;
    return at;
}

static long find_root(u32 index __attribute__((unused)), struct walk *walk) {
    return !climb(walk);
}

static long find_name(u32 index __attribute__((unused)), struct walk *walk) {
    struct dentry *left = climb(walk);
    if (!left) return 1;
    if (!has_denied_name(left)) return 0;
    walk->is_named = 1;
    return 1;
}

static long spell(u32 index __attribute__((unused)), struct walk *walk) {
    struct denial *denial = walk->denial;
    struct dentry *left = climb(walk);
    u64 used = denial->path_length;
    if (!left || used >= PATH_BYTES) return denial->is_cut = left != 0, 1;
    long added = read_kernel_text(denial->path + used, NAME_MAX + 1, READ(left->d_name.name));
    if (added > 0) denial->path_length = used + added;
    return 0;
}

INLINE void report(struct dentry *dentry, u32 root, enum operation operation) {
    struct denial *denial = ring_reserve(&denials, sizeof *denial, 0);
    if (!denial) {
        u32 first = 0;
        u64 *count = map_lookup(&unreported, &first);
        if (count) __sync_fetch_and_add(count, 1);
        return;
    }
    denial->pid = current_pid_tgid() >> 32;
    denial->operation = operation, denial->root = root, denial->is_cut = denial->path_length = 0;
    current_comm(denial->process, sizeof denial->process);
    struct walk walk = { .at = dentry, .denial = denial };
    repeat(MAX_DEPTH, spell, &walk, 0);
    ring_submit(denial, 0);
}

INLINE int judge(struct dentry *dentry, enum operation operation) {
    struct walk up = { .at = dentry }, named = { .at = dentry };
    repeat(MAX_DEPTH, find_root, &up, 0);
    // A file too deep to place is denied.
    if (up.is_done && !up.is_inside) return ALLOW;
    if (up.is_done && operation == OPEN) {
        repeat(MAX_DEPTH, find_name, &named, 0);
        if (!named.is_named) return ALLOW;
    }
    report(dentry, up.root, operation);
    return DENY;
}

INLINE int is_dentry(struct dentry *dentry) {
    struct super_block *file_system = READ(dentry->d_sb);
    struct dentry *top = READ(file_system->s_root);
    return file_system && READ(top->d_sb) == file_system;
}

// A kernel has room for ten hooks of this kind. `guard.rs` attaches each by its name.
#define HOOK(name) SECTION("lsm_cgroup/" #name) int name(void **argument)

HOOK(file_open) {
    struct file *file = argument[0];
    int writes = (READ(file->f_mode) & FMODE_WRITE) || (READ(file->f_flags) & O_TRUNC);
    return judge(READ(file->f_path.dentry), writes ? WRITE : OPEN);
}
HOOK(path_mknod) { return judge(argument[1], CREATE); }
HOOK(path_mkdir) { return judge(argument[1], CREATE); }
HOOK(path_symlink) { return judge(argument[1], CREATE); }
HOOK(path_unlink) { return judge(argument[1], REMOVE); }
HOOK(path_rmdir) { return judge(argument[1], REMOVE); }
HOOK(path_link) { return judge(argument[0], LINK) && judge(argument[2], LINK); }
HOOK(path_rename) { return judge(argument[1], RENAME) && judge(argument[3], RENAME); }
// Linux 6.9 put another argument before the dentry.
HOOK(inode_setattr) {
    void *volatile first = argument[0], *volatile second = argument[1];
    return judge(is_dentry(first) ? first : second, SET_ATTRIBUTES);
}

// The kernel lends these helpers only to a program whose licence is compatible with the GPL.
char licence[] SECTION("license") = "Dual MIT/GPL";
