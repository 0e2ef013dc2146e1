package io.millrace.check;

import io.millrace.check.ClassPath.Lineage;
import io.millrace.check.ClassPath.Member;
import io.millrace.check.Fault.Kind;
import java.lang.reflect.Modifier;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.MultiANewArrayInsnNode;
import org.objectweb.asm.tree.TypeInsnNode;

/** Links one class as the JVM would, without loading it. It looks only at what involves a {@link Library}. */
final class Linker {
    private final ClassPath path;
    private final ClassNode user;
    private final Set<Fault> faults = new LinkedHashSet<>();
    private boolean usesStreams;

    Linker(ClassPath path, ClassNode user) {
        this.path = path;
        this.user = user;
        linkSupertypes();
        // Frameworks reflect on classes, which loads every type in their members' descriptors.
        user.fields.forEach(field -> linkType(Type.getType(field.desc)));
        for (MethodNode method : user.methods) {
            linkType(Type.getType(method.desc));
            method.tryCatchBlocks.stream()
                    .map(block -> block.type)
                    .filter(Objects::nonNull)
                    .forEach(this::linkClass);
            method.instructions.forEach(this::linkInstruction);
        }
    }

    Set<Fault> faults() {
        return faults;
    }

    boolean usesStreams() {
        return usesStreams;
    }

    private void linkSupertypes() {
        if (user.superName == null || path.lineage(user.name).library() == null) {
            return;
        }
        linkOwner(user.superName, false);
        user.interfaces.forEach(name -> linkOwner(name, true));
        ClassFile parent = path.find(user.superName);
        if (parent != null && Modifier.isFinal(parent.access())) {
            add(Kind.FINAL, parent.name());
        }
        for (MethodNode method : user.methods) {
            Member above = path.resolve(user.superName, method.name, method.desc);
            if (above != null
                    && Modifier.isFinal(above.access())
                    && ((above.access() | method.access) & (Modifier.PRIVATE | Modifier.STATIC)) == 0
                    && isAccessible(above)) {
                add(Kind.FINAL, above.owner().name(), method.name, method.desc);
            }
        }
        if (!Modifier.isAbstract(user.access)) {
            requireBodies(user.name, member -> false);
        }
    }

    private void linkInstruction(AbstractInsnNode instruction) {
        int opcode = instruction.getOpcode();
        if (instruction instanceof MethodInsnNode call) {
            linkMember(call.owner, call.itf, call.name, call.desc, opcode == Opcodes.INVOKESTATIC);
        } else if (instruction instanceof FieldInsnNode field) {
            linkMember(field.owner, null, field.name, field.desc, opcode <= Opcodes.PUTSTATIC);
        } else if (instruction instanceof TypeInsnNode type) {
            linkType(Type.getObjectType(type.desc));
        } else if (instruction instanceof MultiANewArrayInsnNode array) {
            linkType(Type.getType(array.desc));
        } else if (instruction instanceof LdcInsnNode constant) {
            linkConstant(constant.cst);
        } else if (instruction instanceof InvokeDynamicInsnNode site) {
            linkDynamic(site);
        }
    }

    private void linkDynamic(InvokeDynamicInsnNode site) {
        linkType(Type.getType(site.desc));
        List<Object> arguments = List.of(site.bsmArgs);
        arguments.forEach(this::linkConstant);
        if (site.bsm.getOwner().equals("java/lang/invoke/LambdaMetafactory")) {
            // A lambda implements the method of the site's name, under the descriptors among the arguments.
            requireBodies(
                    Type.getReturnType(site.desc).getInternalName(),
                    member -> member.name().equals(site.name) && arguments.contains(Type.getType(member.descriptor())));
        }
    }

    private void linkConstant(Object constant) {
        if (constant instanceof Type type) {
            linkType(type);
        } else if (constant instanceof Handle handle) {
            int tag = handle.getTag();
            linkMember(
                    handle.getOwner(),
                    tag <= Opcodes.H_PUTSTATIC ? null : handle.isInterface(),
                    handle.getName(),
                    handle.getDesc(),
                    tag == Opcodes.H_GETSTATIC || tag == Opcodes.H_PUTSTATIC || tag == Opcodes.H_INVOKESTATIC);
        }
    }

    private void linkType(Type type) {
        switch (type.getSort()) {
            case Type.OBJECT -> linkClass(type.getInternalName());
            case Type.ARRAY -> linkType(type.getElementType());
            case Type.METHOD -> {
                Stream.of(type.getArgumentTypes()).forEach(this::linkType);
                linkType(type.getReturnType());
            }
            default -> {}
        }
    }

    private void linkClass(String name) {
        Library library = Library.of(name);
        usesStreams |= library == Library.STREAMS;
        if (library != null && path.find(name) == null) {
            add(Kind.MISSING, name);
        }
    }

    /** A reference to a field does not say whether its owner is an interface. */
    private void linkOwner(String name, @Nullable Boolean asInterface) {
        linkClass(name);
        ClassFile type = Library.of(name) == null ? null : path.find(name);
        if (type != null && asInterface != null && asInterface != type.isInterface()) {
            add(Kind.INTERFACE, name);
        } else if (type != null && !Modifier.isPublic(type.access()) && !sharesPackage(name)) {
            add(Kind.HIDDEN, name);
        }
    }

    private void linkMember(
            String owner, @Nullable Boolean asInterface, String name, String descriptor, boolean asStatic) {
        if (owner.startsWith("[") || path.lineage(owner).library() == null) {
            return;
        }
        linkOwner(owner, asInterface);
        Member member = path.resolve(owner, name, descriptor);
        if (member == null) {
            if (path.lineage(owner).complete()) {
                add(Kind.MISSING, owner, name, descriptor);
            }
        } else if (Modifier.isStatic(member.access()) != asStatic) {
            add(Kind.STATIC, owner, name, descriptor);
        } else if (Library.of(member.owner().name()) != null && !isAccessible(member)) {
            add(Kind.HIDDEN, owner, name, descriptor);
        }
    }

    /** Millrace calls {@code partition} of a partitioner that was compiled against 3.9. */
    private boolean isOldPartitioner(String type, Member missing, Predicate<Member> supplied) {
        Member old = missing.owner().name().equals("org/apache/kafka/streams/processor/StreamPartitioner")
                ? path.resolve(
                        type,
                        "partition",
                        "(Ljava/lang/String;Ljava/lang/Object;Ljava/lang/Object;I)Ljava/lang/Integer;")
                : null;
        return old != null && (supplied.test(old) || Library.of(old.owner().name()) == null);
    }

    private void requireBodies(String type, Predicate<Member> supplied) {
        Lineage lineage = path.lineage(type);
        if (!lineage.complete()) {
            return;
        }
        for (ClassFile above : lineage.types()) {
            for (Member member : Library.of(above.name()) == null ? List.<Member>of() : path.members(above)) {
                if (Modifier.isAbstract(member.access()) && !supplied.test(member)) {
                    Member chosen = path.resolve(type, member.name(), member.descriptor());
                    if ((chosen == null || Modifier.isAbstract(chosen.access()))
                            && !isOldPartitioner(type, member, supplied)) {
                        add(Kind.UNIMPLEMENTED, above.name(), member.name(), member.descriptor());
                    }
                }
            }
        }
    }

    private boolean isAccessible(Member member) {
        String owner = member.owner().name();
        if (Modifier.isPrivate(member.access())) {
            return outermost(owner).equals(outermost(user.name));
        }
        return Modifier.isPublic(member.access())
                || sharesPackage(owner)
                || (Modifier.isProtected(member.access())
                        && path.lineage(user.name).includes(owner));
    }

    private static String outermost(String name) {
        return name.replaceFirst("\\$.*", "");
    }

    private boolean sharesPackage(String name) {
        int length = name.lastIndexOf('/');
        return length == user.name.lastIndexOf('/') && name.regionMatches(0, user.name, 0, length);
    }

    private void add(Kind kind, String type) {
        Library library = Library.of(type);
        if (library != null) {
            faults.add(Fault.ofClass(library, kind, type));
        }
    }

    private void add(Kind kind, String owner, String name, String descriptor) {
        Library library = path.lineage(owner).library();
        if (library != null) {
            faults.add(Fault.ofMember(library, kind, owner, name, descriptor));
        }
    }
}
