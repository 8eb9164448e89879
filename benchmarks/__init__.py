from guidang_shared.runtime.processor import prefer_avx2

prefer_avx2()
