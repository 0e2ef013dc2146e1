package io.millrace.check;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.ClassNode;

/**
 * A class's place in the hierarchy, and where the rest of it can be read. Names are as in bytecode, with slashes.
 *
 * @param parents the superclass, if there is one, and then the interfaces
 */
record ClassFile(String name, int access, List<String> parents, Path path) {
    static ClassFile of(byte[] bytes, Path path) {
        var reader = new ClassReader(bytes);
        List<String> parents = Stream.concat(
                        Stream.ofNullable(reader.getSuperName()), Stream.of(reader.getInterfaces()))
                .toList();
        return new ClassFile(reader.getClassName(), reader.getAccess(), parents, path);
    }

    boolean isInterface() {
        return Modifier.isInterface(access);
    }

    /** Takes the options of {@link ClassReader}. */
    ClassNode parse(int options) {
        try {
            var node = new ClassNode();
            new ClassReader(Files.readAllBytes(path))
                    .accept(node, options | ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
            return node;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
