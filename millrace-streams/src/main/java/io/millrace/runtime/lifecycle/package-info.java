/** What an instance holds and does from its creation to its close, apart from processing. */
@NullMarked
package io.millrace.runtime.lifecycle;

import org.jspecify.annotations.NullMarked;
