; The per-user installer. build/make.py defines VERSION, RUNTIME, FROZEN, ICON, PANEL, OUTPUT and SIZE_KB.
;
; Windows cannot overwrite a program or library that is in use, but it can rename one. So each build has a runtime
; folder of its own, and the two small programs are moved aside. Running servers carry on with their old files.

!ifdef WINE
  Target amd64-unicode ; 64-bit Wine is enough to run it. NSIS for Windows comes with 32-bit stubs only.
!else
  Unicode true
!endif
RequestExecutionLevel user
ManifestDPIAware true
SetCompressor zlib ; LZMA would save a little, and take minutes.

!include LogicLib.nsh
!include MUI2.nsh
!include WinVer.nsh
!include x64.nsh

!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\MemHub"
!define WEBVIEW2_KEY "Microsoft\EdgeUpdate\Clients\{F3017226-FE2A-4295-8BDF-00C3A9A7E4C5}"

Name "MemHub"
OutFile "${OUTPUT}"
InstallDir "$LOCALAPPDATA\Programs\MemHub"
InstallDirRegKey HKCU "${UNINSTALL_KEY}" "InstallLocation"
BrandingText "MemHub ${VERSION}"

VIProductVersion "${VERSION}.0"
VIAddVersionKey /LANG=0 "ProductName" "MemHub"
VIAddVersionKey /LANG=0 "ProductVersion" "${VERSION}"
VIAddVersionKey /LANG=0 "FileVersion" "${VERSION}"
VIAddVersionKey /LANG=0 "FileDescription" "MemHub installer"
VIAddVersionKey /LANG=0 "LegalCopyright" "Apache License 2.0"

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_WELCOMEFINISHPAGE_BITMAP "${PANEL}"
!define MUI_WELCOMEPAGE_TEXT "$(Welcome)"
!define MUI_FINISHPAGE_RUN "$INSTDIR\memhub-app.exe"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "$(Farewell)"
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English
!insertmacro MUI_LANGUAGE SimpChinese

!macro Text name english chinese
  LangString ${name} ${LANG_ENGLISH} "${english}"
  LangString ${name} ${LANG_SIMPCHINESE} "${chinese}"
!macroend
!insertmacro Text Welcome \
  "MemHub gives all the AI tools on this computer one shared memory.$\n$\nIt is installed for you alone, and needs no administrator. Your AI tools can stay open." \
  "MemHub 让这台电脑上的所有 AI 工具共用一份记忆。$\n$\n它只为你安装，无需管理员权限。AI 工具可以保持打开。"
!insertmacro Text Farewell \
  "MemHub will be disconnected from your AI tools and removed. Your memories stay in $PROFILE\.memhub." \
  "MemHub 将与你的 AI 工具断开并被移除。你的记忆仍保留在 $PROFILE\.memhub。"
!insertmacro Text TooOld \
  "MemHub needs 64-bit Windows 10 or newer." \
  "MemHub 需要 64 位 Windows 10 或更新的版本。"
!insertmacro Text NoWebView2 \
  "MemHub's window needs Microsoft Edge WebView2, which this computer lacks. Until it is installed, MemHub opens in your browser.$\n$\nOpen Microsoft's download page?" \
  "MemHub 的窗口需要 Microsoft Edge WebView2，而这台电脑尚未安装。安装之前，MemHub 会在浏览器中打开。$\n$\n要打开 Microsoft 的下载页面吗？"
!insertmacro Text NotWritten \
  "MemHub could not write to $INSTDIR. Check that the disk has room, and run the installer again." \
  "MemHub 无法写入 $INSTDIR。请确认磁盘有足够空间，然后重新运行安装程序。"
!insertmacro Text PutBack \
  "You switched off some MCP servers in MemHub, and only MemHub can put them back in your AI tools.$\n$\nSwitch them on again?" \
  "你在 MemHub 中关闭了一些 MCP 服务器，只有 MemHub 能把它们放回你的 AI 工具。$\n$\n要重新开启它们吗？"
!insertmacro Text StillConnected \
  "MemHub could not disconnect every AI tool:$\n$\n$1$\nRemove MemHub anyway?" \
  "MemHub 未能断开所有 AI 工具：$\n$\n$1$\n仍要移除 MemHub 吗？"

!macro MoveAside program
  ${If} ${FileExists} "$INSTDIR\${program}"
    CreateDirectory "$INSTDIR\replaced"
    StrCpy $0 0
    ${Do}
      IntOp $0 $0 + 1
      Delete "$INSTDIR\replaced\${program}.$0"
    ${LoopWhile} ${FileExists} "$INSTDIR\replaced\${program}.$0"
    ClearErrors
    Rename "$INSTDIR\${program}" "$INSTDIR\replaced\${program}.$0"
  ${EndIf}
!macroend

!macro Replace program
  ClearErrors
  File "/oname=${program}.new" "${FROZEN}\${program}"
  Call StopOnErrors
  !insertmacro MoveAside ${program}
  Rename "$INSTDIR\${program}.new" "$INSTDIR\${program}"
  Call StopOnErrors
!macroend

; Python's library cannot be deleted while a process uses it, which tells a runtime that must stay.
!macro DeleteIdleRuntimes except
  FindFirst $0 $1 "$INSTDIR\runtime-*"
  ${DoWhile} $1 != ""
    ${If} $1 != "${except}"
      Delete "$INSTDIR\$1\python31*.dll"
      ${IfNot} ${FileExists} "$INSTDIR\$1\python31*.dll"
        RMDir /r "$INSTDIR\$1"
      ${EndIf}
    ${EndIf}
    FindNext $0 $1
  ${Loop}
  FindClose $0
  RMDir /r "$INSTDIR\replaced"
!macroend

; nsExec shows no console.
!macro InstallerStep step
  nsExec::Exec '"$INSTDIR\memhub.exe" --installer-step ${step}'
  Pop $0
  SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=2000
!macroend

Function .onInit
  ${IfNot} ${AtLeastWin10}
  ${OrIfNot} ${RunningX64}
    MessageBox MB_ICONSTOP "$(TooOld)" /SD IDOK
    Abort
  ${EndIf}
FunctionEnd

Function StopOnErrors
  ${If} ${Errors}
    MessageBox MB_ICONSTOP "$(NotWritten)" /SD IDOK
    Abort
  ${EndIf}
FunctionEnd

Function CheckWebView2
  ReadRegStr $0 HKLM "Software\WOW6432Node\${WEBVIEW2_KEY}" "pv"
  ${If} $0 == ""
  ${OrIf} $0 == "0.0.0.0"
    ReadRegStr $0 HKCU "Software\${WEBVIEW2_KEY}" "pv"
  ${EndIf}
  ${If} $0 == ""
  ${OrIf} $0 == "0.0.0.0"
    ${If} ${Cmd} `MessageBox MB_YESNO|MB_ICONINFORMATION "$(NoWebView2)" /SD IDNO IDYES`
      ExecShell open "https://developer.microsoft.com/microsoft-edge/webview2/consumer/"
    ${EndIf}
  ${EndIf}
FunctionEnd

Section
  AllowSkipFiles off
  SetOverwrite ifdiff ; When the same build is installed again, its files may be in use.
  SetOutPath "$INSTDIR\${RUNTIME}"
  File /r "${FROZEN}\${RUNTIME}\*"
  SetOverwrite on
  RMDir /r "$INSTDIR\licences"
  SetOutPath "$INSTDIR\licences"
  File "${FROZEN}\licences\*"

  ; The programs come last, so an install that is cut short leaves the old version working.
  SetOutPath "$INSTDIR"
  !insertmacro Replace memhub.exe
  !insertmacro Replace memhub-app.exe
  WriteUninstaller "$INSTDIR\uninstall.exe"
  !insertmacro DeleteIdleRuntimes "${RUNTIME}"

  SetOutPath "$PROFILE" ; The working folder of the app, which what it starts would hold open.
  CreateShortcut "$SMPROGRAMS\MemHub.lnk" "$INSTDIR\memhub-app.exe"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "DisplayName" "MemHub"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "DisplayVersion" "${VERSION}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "DisplayIcon" "$INSTDIR\memhub-app.exe"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "Publisher" "MemHub"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "InstallLocation" "$INSTDIR"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "UninstallString" '"$INSTDIR\uninstall.exe"'
  WriteRegStr HKCU "${UNINSTALL_KEY}" "QuietUninstallString" '"$INSTDIR\uninstall.exe" /S'
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" "EstimatedSize" ${SIZE_KB}
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" "NoModify" 1
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" "NoRepair" 1
  !insertmacro InstallerStep install
  Call CheckWebView2
SectionEnd

Section Uninstall
  SetOutPath "$TEMP"
  ReadEnvStr $0 MEMHUB_HOME
  ${If} $0 == ""
    StrCpy $0 "$PROFILE\.memhub"
  ${EndIf}
  StrCpy $1 ""
  ${If} ${FileExists} "$0\set-aside\*.json"
  ${AndIf} ${Cmd} `MessageBox MB_YESNO|MB_ICONQUESTION|MB_DEFBUTTON2 "$(PutBack)" /SD IDNO IDYES`
    StrCpy $1 "--put-back"
  ${EndIf}
  nsExec::ExecToStack '"$INSTDIR\memhub.exe" uninstall $1'
  Pop $0
  Pop $1
  ${If} $0 != 0
  ${AndIf} ${Cmd} `MessageBox MB_YESNO|MB_ICONEXCLAMATION "$(StillConnected)" /SD IDYES IDNO`
    Abort
  ${EndIf}
  !insertmacro MoveAside memhub-app.exe
  !insertmacro InstallerStep remove

  ; Only what is ours: the folder may have been chosen with /D, and hold more.
  !insertmacro DeleteIdleRuntimes ""
  RMDir /r "$INSTDIR\licences"
  Delete "$INSTDIR\memhub*.exe.new"
  Delete "$INSTDIR\memhub.exe"
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
  Delete "$SMPROGRAMS\MemHub.lnk"
  DeleteRegKey HKCU "${UNINSTALL_KEY}"
SectionEnd
