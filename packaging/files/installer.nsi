; windows.py defines APP, ICON, INSTALLER, LICENCE, OLDEST_BUILD and VERSION.
; Records are in each user's AppData folder, which neither section touches.

Unicode true
ManifestDPIAware true
RequestExecutionLevel admin
SetCompressor /SOLID lzma

!include LogicLib.nsh
!include MUI2.nsh
!include WinVer.nsh
!include x64.nsh

!define ENTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\FaceDesk"

Name "FaceDesk"
OutFile "${INSTALLER}"
InstallDir "$PROGRAMFILES64\FaceDesk"
BrandingText "FaceDesk ${VERSION}"

VIProductVersion "${VERSION}.0"
VIAddVersionKey ProductName "FaceDesk"
VIAddVersionKey ProductVersion "${VERSION}"
VIAddVersionKey FileDescription "FaceDesk installer"
VIAddVersionKey FileVersion "${VERSION}"
VIAddVersionKey LegalCopyright "MIT licence"

; There is no "run now" box: FaceDesk would start as the administrator, on that user's records.
!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_FINISHPAGE_TEXT "Open FaceDesk from the desktop or the Start menu."
!define MUI_UNCONFIRMPAGE_TEXT_TOP "The program will be removed. Records and backups are kept."
!insertmacro MUI_PAGE_LICENSE "${LICENCE}"
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; Windows will not open a running program for writing.
!macro AwaitClosed program
  ${DoWhile} ${FileExists} "$INSTDIR\${program}"
    ClearErrors
    FileOpen $0 "$INSTDIR\${program}" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "Close FaceDesk first." /SD IDCANCEL IDRETRY +2
    Abort
  ${Loop}
!macroend

!macro RemoveProgram
  SetRegView 64
  SetShellVarContext all
  !insertmacro AwaitClosed FaceDesk.exe
  !insertmacro AwaitClosed facedesk-cli.exe
  ${If} ${FileExists} "$INSTDIR\FaceDesk.exe"
    RMDir /r "$INSTDIR\_internal"
  ${EndIf}
  Delete "$INSTDIR\FaceDesk.exe"
  Delete "$INSTDIR\facedesk-cli.exe"
!macroend

Function .onInit
  ${IfNot} ${RunningX64}
    MessageBox MB_ICONSTOP "FaceDesk needs 64-bit Windows." /SD IDOK
    Abort
  ${EndIf}
  ${IfNot} ${AtLeastBuild} ${OLDEST_BUILD}
    MessageBox MB_ICONSTOP "FaceDesk needs Windows 10 version 1809 or later." /SD IDOK
    Abort
  ${EndIf}
  ${IfNot} ${FileExists} "$SYSDIR\mfplat.dll"
    MessageBox MB_ICONSTOP "This edition of Windows lacks Media Foundation. Add the Media Feature \
      Pack under Settings > Optional features, restart, and install FaceDesk again." /SD IDOK
    Abort
  ${EndIf}
FunctionEnd

Section
  !insertmacro RemoveProgram
  SetOutPath "$INSTDIR"
  File /r "${APP}\*"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  CreateShortcut "$SMPROGRAMS\FaceDesk.lnk" "$INSTDIR\FaceDesk.exe"
  CreateShortcut "$DESKTOP\FaceDesk.lnk" "$INSTDIR\FaceDesk.exe"
  WriteRegStr HKLM "${ENTRY}" DisplayName "FaceDesk"
  WriteRegStr HKLM "${ENTRY}" DisplayVersion "${VERSION}"
  WriteRegStr HKLM "${ENTRY}" DisplayIcon "$INSTDIR\FaceDesk.exe"
  WriteRegStr HKLM "${ENTRY}" UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegStr HKLM "${ENTRY}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
  WriteRegDWORD HKLM "${ENTRY}" NoModify 1
  WriteRegDWORD HKLM "${ENTRY}" NoRepair 1
SectionEnd

Section Uninstall
  !insertmacro RemoveProgram
  Delete "$SMPROGRAMS\FaceDesk.lnk"
  Delete "$DESKTOP\FaceDesk.lnk"
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
  DeleteRegKey HKLM "${ENTRY}"
  DeleteRegValue HKCU "Software\Microsoft\Windows\CurrentVersion\Run" FaceDesk
SectionEnd
